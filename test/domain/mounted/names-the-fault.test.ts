import { expect, test } from '@jest/globals';
import { configSchema } from '../../../domain/config/schema.js';
import { GI, MI } from '../../../domain/kubernetes/quantity.js';
import { diagnoseExit, orderFor } from '../../../domain/mounted/diagnose-exit.js';
import { earlyExitOf } from '../../../domain/mounted/early-exit.js';
import { exitedState } from '../../../domain/mounted/exited-state.js';
import { tallyGrowth } from '../../../domain/mounted/growth.js';
import { blockedBy } from '../../../domain/safety/blocked-by.js';
import { planGrowth } from '../../../domain/safety/growable.js';
import { UNMOUNTED } from '../../../domain/wire/mount.js';
import { wasLeftAlone } from '../../../domain/workspaces/reopening.js';
import { exitedPod, FULL, homeClaim, SIZE } from '../../model/full-home.js';
import { contextOf, workspaceObjects } from '../../model/objects.js';
import { at } from '../diagnosis/objects.js';
import { genericSettings, SAMPLES } from '../platforms/samples.js';

const NOW = at(0);
const DAY = 86_400_000;
const ROOMY = { bytes: { total: SIZE, free: GI } };

function examine({ mount = {}, user = {}, claim = homeClaim(), onClaim = {}, onPod = {}, settings = {} }) {
  const config = configSchema.parse({
    mode: 'pods',
    allow: ['grow'],
    platforms: { generic: genericSettings },
    ...settings,
  });
  const pod = exitedPod(NOW);
  Object.assign(pod.metadata, onPod);
  pod.spec.securityContext = user;
  const own = { ...claim, metadata: { ...claim.metadata, ...onClaim } };
  const state = { ...FULL, ...mount };
  const exited = {
    ...contextOf({ ...workspaceObjects('i1', NOW), pod, claims: [own] }, config, NOW),
    exit: earlyExitOf(pod, 15_000)!,
    measurements: [{ occasion: { sizes: '', run: '' }, mounts: { pv: state } }],
  };
  const diagnosis = diagnoseExit(exited)!;
  return { ...diagnosis, growth: blockedBy('grow', { ...exited, diagnosis }) ?? planGrowth(exited, own, state) };
}

const ada = { runAsUser: 1000, runAsGroup: 100 };

test.each([
  ['just under 1% of bytes', { mount: { bytes: { total: 1000, free: 9 } } }, 'volume-full', /out of space/],
  ['1% of bytes', { mount: { bytes: { total: 1000, free: 10 } } }, 'not-storage', /sound/],
  [
    'no figures, as on some FUSE mounts',
    { mount: { bytes: { total: 0, free: 0 }, inodes: undefined } },
    'not-storage',
    /sound/,
  ],
  ['no inodes', { mount: { ...ROOMY, inodes: { total: 1000, free: 0 } } }, 'volume-full', /out of inodes/],
  ['a spent quota', { mount: { quota: true } }, 'volume-full', /out of quota/],
  ['a full volume that has turned read-only', { mount: { readOnly: 'filesystem' } }, 'io-errors', /turned read-only/],
  ['a stale handle', { mount: { state: 'failing', error: 'Stale file handle' } }, 'io-errors', /Stale file handle/],
  ['a read-only mount', { mount: { readOnly: 'mount' } }, 'not-writable', /mounted read-only/],
  ["root's directory, even if full", { user: ada }, 'not-writable', /0:0 with mode 0755, so user 1000 may not/],
  [
    "root's directory, for a user who is not root",
    { mount: ROOMY, user: { runAsNonRoot: true } },
    'not-writable',
    /user may not/,
  ],
  ["root's directory, for an unknown user", { mount: ROOMY }, 'not-storage', /sound/],
  [
    'a directory of the fsGroup',
    { mount: { ...ROOMY, gid: 7, mode: 0o2775 }, user: { ...ada, fsGroup: 7 } },
    'not-storage',
    /sound/,
  ],
  ["another group's directory", { mount: { ...ROOMY, gid: 7, mode: 0o775 }, user: ada }, 'not-writable', /0:7/],
  [
    'the same, for an unknown group',
    { mount: { ...ROOMY, gid: 7, mode: 0o775 }, user: { runAsUser: 1000 } },
    'not-storage',
    /sound/,
  ],
  [
    'an own directory with no write bit',
    { mount: { ...ROOMY, uid: 1000, mode: 0o577 }, user: ada },
    'not-writable',
    /0577/,
  ],
])('%s', (_, given, cause, summary) => {
  expect(examine(given)).toMatchObject({ cause, summary: expect.stringMatching(summary) });
});

const record = (ago: number, first: number, from: number, to: number) => ({
  annotations: {
    'mountmedic.io/grown': JSON.stringify({
      at: new Date(NOW - ago).toISOString(),
      pod: 'p',
      first,
      from,
      to,
      measured: from,
      earlier: from - first,
    }),
  },
});
const ide = { labels: SAMPLES.generic.labels('ws') };

test.each([
  ['a quarter, in whole GiB', {}, { from: SIZE, to: 13 * GI, first: SIZE }],
  ['a quarter, in MiB', { claim: homeClaim(320 * MI) }, { to: 400 * MI }],
  ['from the size that it really has', { claim: homeClaim(500 * MI, GI) }, { from: GI, to: 2 * GI }],
  ['the step that is set', { settings: { grow: { step: 50 } } }, { to: 15 * GI }],
  ['up to the cap, which a cloud must not round past', { settings: { grow: { cap: '12G' } } }, { to: 11 * GI }],
  [
    'again after a day, up to twice its first size',
    { onClaim: record(DAY, 6 * GI, 8 * GI, SIZE) },
    { to: 12 * GI, first: 6 * GI, earlier: 4 * GI },
  ],
  [
    'on the generic platform, if asked',
    { onPod: ide, settings: { platforms: { generic: { ...genericSettings, grow: true } } } },
    { to: 13 * GI },
  ],
])('a claim is grown: %s', (_, given, growth) => {
  expect(examine(given).growth).toMatchObject(growth);
});

test.each([
  [{ onClaim: record(DAY - 1, 8 * GI, 8 * GI, SIZE) }, /less than 24 hours ago/],
  [
    { onClaim: record(DAY, 5 * GI, 8 * GI, SIZE), settings: { grow: { cap: '1Ti' } } },
    /cap of 10Gi, twice its first size/,
  ],
  [{ settings: { grow: { cap: '10Gi' } } }, /cap of 10Gi, grow.cap/],
  [{ onClaim: { annotations: { 'mountmedic.io/grown': '{' } } }, /can't be read/],
  [{ onClaim: { annotations: { 'mountmedic.io/exempt': 'true' } } }, /exempt/],
  [{ onClaim: { labels: { 'com.coder.resource': 'true' } } }, /Coder's next build/],
  [{ onClaim: { labels: { 'app.kubernetes.io/managed-by': 'terraform' } } }, /Terraform's/],
  [
    { onClaim: { managedFields: [{ manager: 'kubelet' }, { manager: 'terraform-provider-helm_v2.17.0_x5' }] } },
    /Terraform's/,
  ],
  [{ onPod: ide }, /without platforms.generic.grow/],
  [{ onPod: { labels: SAMPLES.gitpod.labels('ws') } }, /claims of Gitpod are not grown/],
  [{ mount: { fsType: 'nfs4' } }, /no more room on nfs4/],
  [{ mount: { quota: true } }, /the limit is a quota/],
  [{ mount: ROOMY }, /not stuck on its volume/],
  [{ user: ada }, /not measured the volume as full/],
  [{ claim: homeClaim(20 * GI, SIZE) }, /an earlier resize has not finished/],
])('a claim is not grown with %j', (given, reason) => {
  expect(examine(given).growth).toMatch(reason);
});

test.each([
  [60_000, /It is being grown from 10Gi to 13Gi/, []],
  [180_000, /out of space\.$/, ['grow', 'fail']],
])("a start that comes %d ms into an earlier one's growth waits for it only while it is due", (ago, summary, rungs) => {
  const diagnosis = examine({ claim: homeClaim(13 * GI, SIZE), onClaim: record(ago, SIZE, SIZE, 13 * GI) });
  expect([diagnosis.summary, diagnosis.plan.map(({ rung }) => rung), diagnosis.growth]).toEqual([
    expect.stringMatching(summary),
    rungs,
    'an earlier resize has not finished',
  ]);
});

test('the metrics count what the driver has added, and the last day apart', () => {
  const claimWith = (onClaim: object, size: number) => ({ ...homeClaim(size), metadata: { name: 'ws', ...onClaim } });
  const claims = [
    claimWith(record(1000, 6 * GI, 8 * GI, SIZE), SIZE),
    claimWith(record(DAY, 8 * GI, 8 * GI, SIZE), SIZE),
    claimWith(record(1000, 8 * GI, 8 * GI, SIZE), 8 * GI),
  ];
  expect(tallyGrowth(claims, NOW)).toEqual({ claims: 2, bytes: 6 * GI, recentBytes: 2 * GI });
});

const run = (exitCode: number, seconds: number, startedAt = NOW) => ({
  terminated: {
    containerID: 'c',
    exitCode,
    startedAt: new Date(startedAt).toISOString(),
    finishedAt: new Date(NOW + seconds * 1000).toISOString(),
  },
});

test.each([
  ['a failure after 14 s', { state: run(1, 14) }, true],
  ['a failure after 15 s', { state: run(1, 15) }, false],
  ['a container that the runtime could not start', { state: run(128, 0, 0) }, true],
  ['a Job that is done at once', { state: run(0, 1) }, false],
  ['a server that ends at once, and is started again', { lastState: run(0, 1) }, true],
  ['a container that never ran', { state: { terminated: { exitCode: 137 } } }, false],
])('an early exit: %s', (_, status, expected) => {
  expect(earlyExitOf(exitedPod(NOW, { lastState: undefined, ...status }), 15_000) !== undefined).toBe(expected);
});

test.each([
  [
    { hostPath: { path: '/srv/ada' } },
    ada,
    /hostPath \/srv\/ada\. Check on node1 .*room, and that user 1000 may write/,
  ],
  [{ hostPath: { path: '/srv/ada' } }, { runAsUser: 0 }, /hostPath \/srv\/ada\. .* has room\.$/],
  [{}, ada, /not in the node's mount table\.$/],
])('a volume %j with no mount, of the user %j, ends the start with what to check', (spec, user, words) => {
  const pod = exitedPod(NOW);
  pod.spec.securityContext = user;
  const volumes = [{ metadata: { name: 'pv' }, spec, status: {} }];
  const related = { ...workspaceObjects('i1', NOW), pod, claims: [homeClaim()], volumes };
  const exited = { ...contextOf(related, configSchema.parse({}), NOW), exit: earlyExitOf(pod, 15_000)! };
  const measurements = [{ occasion: orderFor(exited).occasion, mounts: { pv: UNMOUNTED } }];
  expect(exitedState({ ...exited, measurements }, () => false).sighting).toMatchObject({
    outcome: 'stood-back',
    reason: expect.stringMatching(words),
  });
});

test('the exit of a container that may write to no claim is not ours', () => {
  const pod = exitedPod(NOW);
  pod.spec.containers![0].volumeMounts![0].readOnly = true;
  expect(earlyExitOf(pod, 15_000)).toBeUndefined();
});

test.each([
  ['abandoned', [], true],
  ['started', ['resume ignored: the start is not paused', 'pause: looking into it'], true],
  ['started', ['pause', 'resume'], false],
])('a start that was %s after the signals %j is left alone: %s', (outcome, signals, expected) => {
  expect(wasLeftAlone({ outcome, steps: signals.map((result) => ({ rung: 'signal', result })) })).toBe(expected);
});
