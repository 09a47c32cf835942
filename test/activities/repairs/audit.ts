// What must hold of every write that any of the other tests saw.
import { expect, test } from '@jest/globals';
import type { Exchange } from '../../../lab/index.js';
import { medics } from './rig.js';
import { kindOf, wasApplied, WRITES } from './writes.js';

function all(kind: RegExp) {
  const writes = medics.flatMap(({ proxy }) => proxy.writes).filter((it) => kind.test(kindOf(it)));
  expect(writes.length).toBeGreaterThan(0);
  return writes;
}

const appliedBefore = (write: Exchange) => {
  const { writes } = medics.find(({ proxy }) => proxy.writes.includes(write))!.proxy;
  return writes.filter((it) => it.at <= write.at && it !== write && wasApplied(it));
};

const expectNone = (writes: Exchange[]) => expect(writes.map((it) => `${kindOf(it)} ${it.name}`)).toEqual([]);

export function audit() {
  test('each delete names a UID and a version, and none cuts the grace period', () => {
    for (const { text, resource } of all(/^DELETE/))
      expect(JSON.parse(text)).toEqual({
        preconditions: { uid: expect.any(String), resourceVersion: expect.any(String) },
        // The pods have the default of 30 s.
        ...(resource === 'pods' && { gracePeriodSeconds: 37 }),
      });
  });

  test('so does each eviction', () => {
    for (const { text } of all(WRITES.evict))
      expect(JSON.parse(text).deleteOptions).toEqual({
        preconditions: { uid: expect.any(String), resourceVersion: expect.any(String) },
      });
  });

  test('each patch names a version', () => {
    const patches = all(/./).filter(({ method }) => method === 'PATCH');
    expectNone(patches.filter(({ text }) => !JSON.parse(text).metadata.resourceVersion));
  });

  test('nothing is written to nodes, attachments or any subresource but an eviction', () => {
    const allowed = ['configmaps', 'events', 'persistentvolumeclaims', 'persistentvolumes', 'pods', 'secrets'];
    expectNone(
      all(/./).filter(
        ({ resource, subresource }) => !allowed.includes(resource!) || (subresource && subresource !== 'eviction'),
      ),
    );
    expectNone(all(/^DELETE/).filter(({ resource }) => resource === 'persistentvolumes'));
  });

  test("no finalizer is removed but Gitpod's own, from a pod that we hold and the kubelet is done with", () => {
    for (const write of all(/^PATCH .*finalizers/).filter(wasApplied)) {
      expect(write.resource).toBe('pods');
      const deletion = appliedBefore(write).findLast(
        (it) => it.name === write.name && WRITES.deletePod.test(kindOf(it)),
      );
      expect(JSON.parse(deletion!.answer).metadata.finalizers).toEqual(['gitpod.io/finalizer']);
      expect(JSON.parse(write.answer).metadata.deletionGracePeriodSeconds).toBe(0);
    }
  });

  test("a volume is set to Retain before its claim's deletion", () => {
    for (const write of all(WRITES.deleteClaim).filter(wasApplied)) {
      const { volumeName } = JSON.parse(write.answer).spec;
      if (!volumeName) continue;
      const last = appliedBefore(write).findLast(({ name }) => name === volumeName);
      expect(JSON.parse(last?.answer ?? '{}').spec?.persistentVolumeReclaimPolicy).toBe('Retain');
    }
  });

  test('a saved manifest exists whenever a pod or a claim is deleted', () => {
    const deletions = all(/^DELETE (pods|persistentvolumeclaims)/).filter(wasApplied);
    const isSaved = (write: Exchange) => {
      const earlier = appliedBefore(write);
      const saves = earlier.filter((it) => WRITES.save.test(kindOf(it))).map((it) => JSON.parse(it.answer));
      const secret = saves.findLast(({ data }) => Buffer.from(data.saved, 'base64').includes(`"name":"${write.name}"`));
      return secret && !earlier.some((it) => WRITES.forget.test(kindOf(it)) && it.text.includes(secret.metadata.uid));
    };
    expectNone(deletions.filter((write) => !isSaved(write)));
  });
}
