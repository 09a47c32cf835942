// Rule 3. Rule 4 retains what these checks call precious, and rule 5 rescans at once what they call empty.
import { expect, test } from '@jest/globals';
import { CAUSE_IDS, hasTrait } from '../../../domain/causes/table.js';
import { MARKS } from '../../../domain/wire/marks.js';
import { consentFor, isProvablyEmpty, volumesOf, whyPrecious } from '../../../domain/safety/disposal.js';
import { nameToApprove } from '../../../domain/wire/repair.js';
import { SNAPSHOT } from '../../model/objects.js';
import { type Stuck, stuckPod, verdict } from './repair-context.js';

type Edit = (related: Stuck) => unknown;

function judged(edit?: Edit, sourceUsable = true) {
  const { workspace, related } = stuckPod({ edit });
  const claim = related.claims[0]!;
  return {
    why: whyPrecious(workspace, claim, related, sourceUsable),
    empty: isProvablyEmpty(workspace, claim, related),
  };
}

const older: Edit = ({ claims }) => (claims[0]!.metadata.labels = { workspaceID: 'an-earlier-start' });
const pending: Edit = ({ claims }) => Object.assign(claims[0]!, { spec: {}, status: { phase: 'Pending' } });
const shared: Edit = (related) => (related.neighbours = [{ ...related.pod, metadata: { name: 'backup' } }]);
const USED = 'it was not made for this start, or was used';
const FOREIGN = 'its volume was not provisioned for it';

test('a claim that was made for this start, and never used, is disposable', () => {
  expect(judged()).toEqual({ why: undefined, empty: true });
});

test('so is one that no volume is bound to or names', () => {
  expect(judged((related) => [older(related), pending(related), (related.volumes = [])]).why).toBeUndefined();
});

test.each<[string, Edit, string]>([
  ['was made for another start', older, USED],
  ['is pending, but named by a volume', (related) => [older(related), pending(related)], USED],
  ['has had a container', ({ pod }) => (pod.status.containerStatuses = [{ name: 'ws', containerID: 'c' }]), USED],
  ['had one in the pod before', ({ pod }) => (pod.metadata.annotations![MARKS.containerRan] = 'true'), USED],
  ['belongs to a workspace that was ready', ({ pod }) => (pod.metadata.annotations = {}), USED],
  ['is used by another pod', shared, 'pod backup uses it too'],
  ['bound a volume made by hand', ({ volumes }) => (volumes[0]!.metadata.annotations = {}), FOREIGN],
  [
    'bound a volume older than itself',
    ({ volumes }) => (volumes[0]!.metadata.creationTimestamp = '2025-01-01T00:00:00Z'),
    FOREIGN,
  ],
  ["names a volume that can't be read", (related) => (related.volumes = []), FOREIGN],
])('a claim that %s may hold the only copy', (_name, edit, why) => {
  expect(judged(edit)).toEqual({ why, empty: false });
});

test('a restored claim is never taken for empty, and is precious once its source is gone', () => {
  const restored: Edit = ({ claims }) => (claims[0]!.spec.dataSource = SNAPSHOT);
  expect(judged(restored)).toEqual({ why: undefined, empty: false });
  expect(judged(restored, false).why).toBe('its source is gone or not ready');
});

test('a claim of a platform that keeps its claims is precious', () => {
  const { workspace, related } = stuckPod();
  const platform = { ...workspace.platform, madeForThisStart: undefined };
  expect(whyPrecious({ ...workspace, platform }, related.claims[0]!, related, true)).toMatch(
    /kept from one start to the next/,
  );
});

test("a claim's volumes include one reserved for it, but not one released by an earlier claim of its name", () => {
  const { related } = stuckPod({ edit: pending });
  const naming = (name: string, uid?: string) => ({
    metadata: { name },
    spec: { claimRef: { namespace: 'team', name: 'ws', uid } },
    status: {},
  });
  const found = volumesOf(related.claims[0]!, [
    naming('binding', 'claim-1'),
    naming('reserved'),
    naming('released', 'claim-0'),
  ]);
  expect(found.map(({ metadata }) => metadata.name)).toEqual(['binding', 'reserved']);
});

test('a shared claim is not recreated even with an approval', () => {
  expect(verdict('recreate-claim', { edit: shared })).toBe('refused: pod backup uses the claim too');
});

test('once its source has gone, an approved claim wants another answer, which a repeat of the first is not', () => {
  const context = stuckPod({ edit: older });
  const lost = { ...context, diagnosis: { ...context.diagnosis, cause: 'volume-lost' as const } };
  const ask = (source, approved?) => consentFor(lost, context.related.claims[0]!, source, approved);
  const first = ask('usable').request;
  expect([nameToApprove(first), ask('usable', first).answer]).toEqual(['ws', 'approved']);

  const second = ask('gone', first).request;
  expect(second.message).toMatch(/EMPTY.* with "ws#empty"/);
  expect([nameToApprove(second), ask('gone', second).answer]).toEqual(['ws#empty', 'approved']);
  expect(nameToApprove(ask('gone').request)).toBe('ws');
  expect(ask('gone', { ...second, claimUid: 'another' }).answer).toBe('needs-approval');
  expect(ask('gone', { ...second, claim: 'another' }).answer).toBe('needs-approval');
});

test('a person is asked only when the volume is lost or corrupt', () => {
  expect(CAUSE_IDS.filter((cause) => hasTrait(cause, 'pastSaving'))).toEqual(['volume-lost', 'filesystem-corrupt']);
});

test.each([
  [1, true, 'an earlier pod may have used it'],
  [0, true, undefined],
  [3, false, 'an earlier pod may have used it'],
  [1, false, undefined],
])('a volume that is %d s older than the pod (it waited for a consumer: %s)', (seconds, waited, why) => {
  const later: Edit = ({ pod, claims }) => {
    pod.metadata.creationTimestamp = new Date(
      Date.parse(pod.metadata.creationTimestamp!) + seconds * 1000,
    ).toISOString();
    if (waited) claims[0]!.metadata.annotations = { 'volume.kubernetes.io/selected-node': 'node1' };
  };
  expect(judged(later)).toEqual({ why, empty: !why });
});
