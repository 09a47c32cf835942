// A recreation whose hold got no answer, on an API server that applies each write and loses its reply.
import { expect, test } from '@jest/globals';
import type { ClusterAccess } from '../../../activities/dependencies.js';
import { callOff } from '../../../activities/repairs/recreate/roll-back.js';
import type { StoredManifest } from '../../../activities/repairs/recreate/saved-pod.js';
import { ApiError } from '../../../cluster/api-error.js';
import { configSchema } from '../../../domain/config/schema.js';

const HOLD = 'mountmedic.io/hold';
const spec = { containers: [{ name: 'main' }] };
const named = { name: 'ws', namespace: 'hub' };
const stored = {
  secret: { metadata: { name: 'saved', uid: 'ours', resourceVersion: '5' } },
  saved: { instance: 'ws', podUid: 'p1', podVersion: '1', pod: { metadata: { ...named, annotations: {} }, spec } },
} as unknown as StoredManifest;

async function callOffWith(state: { held?: boolean; version?: number; gone?: boolean; intent?: string; uid?: string }) {
  const world = { held: false, version: 1, intent: '5' as string | undefined, ...state };
  async function send(_path: string, call?: { body?: { metadata: { annotations: Record<string, unknown> } } }) {
    if (world.gone) throw new ApiError('GET', 404, '');
    const metadata = { ...named, uid: 'p1', resourceVersion: `${world.version}` };
    if (!call?.body) return { metadata: { ...metadata, annotations: world.held ? { [HOLD]: 'true' } : {} }, spec };
    world.held = Boolean(call.body.metadata.annotations[HOLD]);
    world.version++;
    throw new Error('socket hang up');
  }
  const saved = {
    read: async () =>
      world.intent ? { secret: { metadata: { uid: world.uid ?? 'ours', resourceVersion: world.intent } } } : undefined,
    async forget() {
      world.intent = undefined;
      throw new Error('socket hang up');
    },
  };
  await callOff({ api: { send }, saved, config: configSchema.parse({}) } as unknown as ClusterAccess, stored);
  return world;
}

test('removes a hold that was applied, and then the manifest', async () =>
  expect(await callOffWith({ held: true, version: 2 })).toEqual({ held: false, version: 3, intent: undefined }));

test('leaves the pod at a version that a hold on its way does not name', async () =>
  expect(await callOffWith({})).toEqual({ held: false, version: 3, intent: undefined }));

test('drops the manifest of a pod that its user has deleted', async () =>
  expect(await callOffWith({ gone: true })).toMatchObject({ intent: undefined }));

test("leaves a later attempt's manifest and hold", async () =>
  expect(await callOffWith({ held: true, version: 4, intent: '9', uid: 'later' })).toEqual({
    held: true,
    version: 4,
    intent: '9',
    uid: 'later',
  }));

test('fails if someone has changed its manifest, which the caller would otherwise drop beside the hold', () =>
  expect(callOffWith({ held: true, version: 2, intent: '6' })).rejects.toThrow('not removed yet'));
