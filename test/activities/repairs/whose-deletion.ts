// An attempt gets no reply to a write, so that only the pod's past tells the next one who has deleted the pod.
import { expect } from '@jest/globals';
import type { Exchange } from '../../../lab/index.js';
import { PATIENCE, rig, trial } from './rig.js';
import { faultFor, Start } from './start.js';
import { kindOf, WRITES } from './writes.js';

const { steady } = rig;

const bare = () => Start.bare(steady, 'races', faultFor('recreate-pod'));

/** Reports the start, and cuts off its first write of this kind once `meanwhile` is done. */
async function interrupt(start: Start, kind: RegExp, meanwhile: (write: Exchange) => Promise<unknown>) {
  const cut = steady.proxy.once(
    (it) => start.owns(it) && kind.test(kindOf(it)),
    (it) => meanwhile(it).then(() => (it.settled || it.drop(), it)),
  );
  await start.report();
  return cut;
}

const isListOf = ({ first }: Start, { resource, query }: Exchange) =>
  resource === 'pods' && query.get('fieldSelector') === `metadata.name=${first.name}`;
const pastOf = (start: Start) => (it: Exchange) => isListOf(start, it) && it.query.has('resourceVersionMatch');

async function stop({ scenario: { kube }, first: { name } }: Start, options = {}) {
  await kube.delete('Pod', name, options);
  await kube.waitUntilGone('Pod', name, PATIENCE);
}

async function expectStaysAway(start: Start, creations = 0) {
  expect(await start.end()).toMatchObject({ outcome: 'stood-back' });
  await start.expectNothingLeft();
  expect(start.applied(WRITES.createPod)).toHaveLength(creations);
}

export function whoseDeletion() {
  for (const [who, options] of Object.entries({
    kubectl: {},
    KubeSpawner: { gracePeriodSeconds: 1 },
    force: { gracePeriodSeconds: 0 },
  })) {
    trial(`keeps away a held pod that is deleted as by ${who}, while our own deletion gets no reply`, async () => {
      const start = await bare();
      await interrupt(start, WRITES.deletePod, () => stop(start, options));
      await expectStaysAway(start);
    });
  }

  trial('lets go of a held pod that someone is still deleting when the next attempt comes', async () => {
    const start = await bare();
    const { kube } = start.scenario;
    const setFinalizers = (finalizers: string[] | null) =>
      kube.patch('Pod', start.first.name, { metadata: { finalizers } });
    await interrupt(start, WRITES.deletePod, async () => {
      await setFinalizers(['lab.test/keep']);
      await kube.delete('Pod', start.first.name);
    });
    await expectStaysAway(start);
    await setFinalizers(null);
  });

  trial(
    'keeps away a pod that is deleted before its hold, while the saving of its manifest gets no reply',
    async () => {
      const start = await bare();
      await interrupt(start, WRITES.save, (it) => it.forward().then(() => stop(start)));
      await expectStaysAway(start);
    },
  );

  trial('creates no second replacement for one that is deleted while its creation gets no reply', async () => {
    const start = await bare();
    await interrupt(start, WRITES.createPod, (it) => it.forward().then(() => stop(start)));
    await expectStaysAway(start, 1);
  });

  trial('keeps a stopped pod away although the API server is slow to serve lists again', async () => {
    const start = await bare();
    let refusals = 4;
    await interrupt(start, WRITES.deletePod, async () => {
      await stop(start);
      steady.proxy.on(
        (it) => isListOf(start, it),
        (it) => refusals-- > 0 && it.fail(429),
      );
    });
    await expectStaysAway(start);
  });

  trial('creates the replacement whose first creation never arrived', async () => {
    const start = await bare();
    await interrupt(start, WRITES.createPod, async () => undefined);
    await start.expectRepairedBy('recreate-pod');
  });

  trial('puts back a pod that it has deleted itself, although the pod has gone before the next attempt', async () => {
    const start = await bare();
    const gone = () => start.scenario.kube.waitUntilGone('Pod', start.first.name, PATIENCE);
    await interrupt(start, WRITES.deletePod, (it) => it.forward().then(gone));
    await start.expectRepairedBy('recreate-pod');
  });

  trial('puts the pod back although the note of its deletion is rejected', async () => {
    const start = await bare();
    await interrupt(start, WRITES.noteDeletion, async (it) => it.fail(409));
    await start.expectRepairedBy('recreate-pod');
  });

  trial('puts back a pod that had no node, whose deletion shows no grace period', async () => {
    const fault = faultFor('recreate-claim', 'provisioning-fails');
    const start = await Start.gitpod(steady, 'races', 'recreate-claim', { fault });
    const deletion = await interrupt(start, WRITES.deletePod, (it) => it.forward());
    expect(JSON.parse(deletion.answer).metadata.deletionGracePeriodSeconds).toBe(0);
    await start.expectPutBack();
  });

  trial('keeps a stopped pod away although a read of its past is refused once, and cut off once', async () => {
    const start = await bare();
    const troubles = [(it: Exchange) => it.fail(429), (it: Exchange) => it.drop()];
    steady.proxy.on(pastOf(start), (it) => troubles.shift()?.(it));
    await interrupt(start, WRITES.deletePod, () => stop(start, { gracePeriodSeconds: 0 }));
    await expectStaysAway(start);
    expect(troubles).toEqual([]);
  });

  for (const status of [410, 503]) {
    trial(`puts the pod back if each read of its past gets ${status}`, async () => {
      const start = await bare();
      let asked = 0;
      steady.proxy.on(pastOf(start), (it) => (asked++, it.fail(status)));
      await interrupt(start, WRITES.deletePod, (it) => it.forward());
      await start.expectRepairedBy('recreate-pod');
      expect(asked).toBeGreaterThan(0);
    });
  }

  trial('saves nothing for a pod that goes just after its check', async () => {
    const start = await bare();
    void steady.proxy.once(
      (it) => isListOf(start, it),
      () => stop(start),
    );
    await start.report();
    await expectStaysAway(start);
    expect(start.applied(WRITES.save)).toEqual([]);
  });

  trial("does not depend on the pod's past if nothing was interrupted", async () => {
    const start = await bare();
    let asked = false;
    steady.proxy.on(pastOf(start), () => (asked = true));
    await start.report();
    await start.expectRepairedBy('recreate-pod');
    expect(asked).toBe(false);
  });
}
