import { expect } from '@jest/globals';
import type { StartStatus } from '../../lab/index.js';
import { anyNode, install, PATIENT, rig, scenario, several } from './rig.js';

const [STARTS, PERMITS] = [24, 4];

scenario('starts that become due together cost at most three lists for each permit', async () => {
  const medic = await install('due', {
    config: {
      permits: { count: PERMITS, period: '10m' },
      rules: [{ match: 'needs a new pod', cause: 'access-denied' }],
      plans: { 'access-denied': ['recreate-pod'] },
    },
  });
  await rig.lab.kube.in('due').create('ConfigMap', { metadata: { name: 'mountmedic-due' }, data: { paused: 'true' } });
  const [serve, driver] = await Promise.all([medic.replica('pods'), medic.driver('due')]);
  const fault = { kind: 'attach-fails', message: 'needs a new pod', curedBy: 'reattach' } as const;
  const workspaces = await several(STARTS, (index) => driver.startWorkspace({ fault, node: anyNode(index) }));
  async function untilEach(accept: (status: StartStatus) => unknown) {
    for (const { instance } of workspaces) await serve.waitForStatus(instance, accept, PATIENT);
  }
  await untilEach(({ waitingFor }) => waitingFor?.includes('resume'));

  const resumedAt = Date.now();
  await rig.lab.kube.in('due').patch('ConfigMap', 'mountmedic-due', { data: { paused: 'false' } });
  await untilEach(({ open, waitingFor }) => !open || waitingFor?.includes('a permit'));
  expect(await medic.podDeletions()).toHaveLength(PERMITS);
  // A list that selects one name reads one object, as a get does.
  const lists = (await rig.lab.requestsBy(medic.users[0]!)).filter(
    ({ at, verb, resource, name }) => at >= resumedAt && verb === 'list' && resource === 'pods' && !name,
  );
  expect(lists.length).toBeLessThanOrEqual(3 * PERMITS);
});
