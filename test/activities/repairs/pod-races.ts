// The pod or its node changes between our check and our write.
import { expect } from '@jest/globals';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Exchange } from '../../../lab/index.js';
import { PATIENCE, rig, trial } from './rig.js';
import { faultFor, Start } from './start.js';
import { kindOf, WRITES } from './writes.js';

const { steady } = rig;

async function expectStopped(start: Start) {
  expect(await start.end()).toMatchObject({ outcome: 'stood-back' });
  await start.scenario.kube.waitUntilGone('Pod', start.first.name, PATIENCE);
  await start.expectNothingLeft();
  expect(start.applied(WRITES.createPod)).toEqual([]);
}

const deleteAtOnce = ({ scenario, first }: Start) => scenario.kube.delete('Pod', first.name, { gracePeriodSeconds: 0 });

export function podRaces() {
  for (const write of ['hold', 'deletePod', 'fail'] as const) {
    trial(`leaves a pod whose container starts just before ${write}`, async () => {
      const rung = write === 'fail' ? 'fail' : 'recreate-pod';
      const start = await Start.gitpod(steady, 'races', rung, { fault: faultFor(rung, 'mount-fails') });
      const answer = await start.race(WRITES[write], () => (start.fault!.clear(), start.runs()));
      expect(answer).toBe(409);
      expect(await start.end()).toMatchObject({ outcome: 'started' });
      await start.expectNothingLeft();
      await start.workspace!.waitForVerdict('running');
      expect((await start.pod())?.metadata.uid).toBe(start.first.podUid);
    });
  }

  for (const write of ['hold', 'deletePod', 'removeFinalizer'] as const) {
    trial(`honours a stop that comes just before ${write}`, async () => {
      const start = await Start.gitpod(steady, 'races', 'recreate-pod');
      await start.race(WRITES[write], async () => expect(await start.workspace!.stop()).toBe(true));
      await start.workspace!.waitForVerdict('stopped');
      await expectStopped(start);
    });
  }

  trial('keeps the manifest until its hold is gone, although removing that is refused too', async () => {
    const start = await Start.gitpod(steady, 'races', 'recreate-pod');
    const next = (kind: RegExp) => (it: Exchange) => start.owns(it) && kind.test(kindOf(it));
    void steady.proxy.once(next(WRITES.deletePod), (it) => it.fail(409));
    // As often as one attempt tries.
    let refusals = 5;
    steady.proxy.on(next(WRITES.release), (it) => refusals-- > 0 && it.fail(403));
    await start.report();
    await start.expectRepairedBy('recreate-pod');
  });

  trial('puts no pod back once the platform has deleted its Secret', async () => {
    const start = await Start.gitpod(steady, 'races', 'recreate-pod');
    await start.race(WRITES.noteProgress, () => start.scenario.kube.delete('Secret', start.first.name));
    await expectStopped(start);
  });

  trial('does not bring back a bare pod that someone deletes just before our delete', async () => {
    const start = await Start.bare(steady, 'races', faultFor('recreate-pod'));
    await start.race(WRITES.deletePod, () => deleteAtOnce(start));
    await expectStopped(start);
  });

  for (const fate of ['goes', 'changes'] as const) {
    trial(
      `does not bring back a bare pod that someone is deleting, and that ${fate} as we remove our hold`,
      async () => {
        const start = await Start.bare(steady, 'races', faultFor('recreate-pod'));
        const { kube } = start.scenario;
        const edit = (metadata: object) => kube.patch('Pod', start.first.name, { metadata });
        const letGo = () =>
          edit({ finalizers: null }).then(() => kube.waitUntilGone('Pod', start.first.name, PATIENCE));
        const nextRelease = () =>
          steady.proxy.once(
            (it) => start.owns(it) && WRITES.release.test(kindOf(it)),
            async (it) => {
              await (fate === 'goes' ? letGo() : edit({ labels: { changed: 'yes' } }));
              await it.forward();
              if (fate === 'changes') await letGo();
              return it.status;
            },
          );
        let answer: Promise<unknown> | undefined;
        await start.race(WRITES.deletePod, async () => {
          answer = nextRelease();
          await edit({ finalizers: ['lab.test/keep'] });
          await deleteAtOnce(start);
        });
        expect(await answer).toBe(fate === 'goes' ? 404 : 409);
        await expectStopped(start);
      },
    );
  }

  trial('does not bring back a bare replacement that someone deletes between two attempts', async () => {
    const start = await Start.bare(steady, 'races', faultFor('recreate-pod'));
    void steady.proxy.once(
      (it) => start.owns(it) && WRITES.release.test(kindOf(it)) && start.applied(WRITES.createPod).length > 0,
      (it) => deleteAtOnce(start).then(() => it.drop()),
    );
    await start.report();
    expect(await start.end()).toMatchObject({ outcome: 'stood-back' });
    await start.expectNothingLeft();
    expect(await start.pod()).toBeUndefined();
  });

  for (const write of ['deletePod', 'noteProgress'] as const) {
    trial(`begins afresh with a successor that someone creates under the same name just before ${write}`, async () => {
      const start = await Start.gitpod(steady, 'races', 'recreate-claim');
      const { kube } = start.scenario;
      const { metadata, spec } = (await start.pod())!;
      const { name, labels } = metadata;
      let stranger = '';
      await start.race(WRITES[write], async () => {
        if (await start.pod()) await kube.patch('Pod', name, { metadata: { finalizers: null } });
        await kube.delete('Pod', name, { gracePeriodSeconds: 0 });
        stranger = (await kube.create('Pod', { metadata: { name, labels }, spec })).metadata.uid;
      });
      const { serve } = steady;
      await serve.deliver({ id: start.first.instance, phase: 'CREATING' });
      // Its predecessor's claim was disposable.
      await serve.waitForStatus(
        start.first.instance,
        ({ open, podUid, waitingFor }) => open && podUid === stranger && /approv/.test(waitingFor ?? ''),
        PATIENCE,
      );
      await start.workflow.signal('abandon');
      expect(await start.end()).toMatchObject({ outcome: 'abandoned' });
      await start.expectNothingLeft();
      expect((await start.pod())?.metadata).toMatchObject({ uid: stranger });
      expect((await start.pod())?.metadata.deletionTimestamp).toBeUndefined();
      expect(start.applied(WRITES.deleteClaim)).toEqual([]);
    });
  }

  trial('makes sure that a delayed hold can never land once its manifest is dropped', async () => {
    const start = await Start.gitpod(steady, 'races', 'recreate-pod');
    const next = (kind: RegExp) => (it: Exchange) => start.owns(it) && kind.test(kindOf(it));
    const answer = steady.proxy
      .once(next(WRITES.hold), (hold) => (hold.drop(), hold))
      .then((hold) => steady.proxy.once(next(WRITES.forget), () => hold.forward().then(() => hold.status)));
    await start.report();
    expect(await answer).toBe(409);
    await start.expectRepairedBy('recreate-pod');
  });

  trial('deletes nothing on a node that is not Ready, and never forces a pod off one', async () => {
    const start = await Start.gitpod(steady, 'races', 'recreate-pod', { node: 'node3' });
    await start.stuck();
    await rig.lab.setNodeReady('node3', false);
    const deleted = start.race(WRITES.deletePod, () => rig.lab.setNodeReady('node3', false));
    await start.step(/put off: node node3 is not Ready/);
    expect(start.applied()).toEqual([]);
    // The node may be down again before the lab has seen it take pods.
    const upAgain = rig.lab.setNodeReady('node3', true);
    await deleted;
    await sleep(5000);
    expect((await start.pod())?.metadata.uid).toBe(start.first.podUid);
    await Promise.all([upAgain, rig.lab.setNodeReady('node3', true)]);
    await start.expectRepairedBy('recreate-pod');
  });

  trial('puts the pod back although its old attachment never goes', async () => {
    const start = await Start.gitpod(steady, 'races', 'recreate-pod', {
      fault: faultFor('recreate-pod', 'mount-fails'),
    });
    start.scenario.inject('detach-hangs', start.first.name);
    await start.report();
    await start.step(/recreated the pod; the old attachment to node1 did not go/);
    expect((await start.pod())?.metadata.annotations).toMatchObject({ 'mountmedic.io/replaces': start.first.podUid });
    await start.expectNothingLeft();
  });

  trial('keeps the requests for a network on the replacement, and drops what plugins answered', async () => {
    const asked = {
      'k8s.v1.cni.cncf.io/networks': 'storage',
      'cni.projectcalico.org/ipAddrs': '["10.0.0.9"]',
      'ovn.kubernetes.io/logical_switch': 'team',
    };
    const start = await Start.gitpod(steady, 'races', 'recreate-pod', {
      editPod: ({ metadata }) => Object.assign(metadata!.annotations!, asked),
    });
    const annotate = (path: string, annotations: Record<string, string>) =>
      start.scenario.kube.patch('Pod', start.first.name + path, { metadata: { annotations } });
    await annotate('?fieldManager=network', {
      'k8s.ovn.org/pod-networks': '{}',
      'vpc.amazonaws.com/pod-eni': '[]',
      'k8s.v1.cni.cncf.io/network-status': '[]',
      'cni.projectcalico.org/podIP': '10.0.0.9/32',
      'ovn.kubernetes.io/logical_switch': 'team',
      'ovn.kubernetes.io/ip_address': '10.0.0.9',
      'storage.team.kubernetes.io/allocated': 'true',
    });
    await annotate('/status?fieldManager=agent', { 'plugin.example.com/interface': 'veth7' });
    await annotate('?fieldManager=kubectl', { 'example.com/ticket': '7' });
    await start.report();
    await start.expectRepairedBy('recreate-pod');
    const all = Object.entries((await start.pod())!.metadata.annotations!);
    const theirs = all.filter(([key]) => /ovn|amazonaws|cni|team|example/.test(key));
    expect(Object.fromEntries(theirs)).toEqual({ ...asked, 'example.com/ticket': '7' });
  });

  trial("leaves a pod that has someone else's finalizer", async () => {
    const start = await Start.gitpod(steady, 'races', 'recreate-pod');
    const metadata = { finalizers: ['example.com/backup'] };
    await start.race(WRITES.hold, () => start.scenario.kube.merge('Pod', start.first.name, { metadata }));
    await start.step(/skipped: the finalizer example.com\/backup/);
    await start.expectNothingLeft();
    expect(start.applied(WRITES.deletePod)).toEqual([]);
  });
}
