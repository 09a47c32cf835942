// Starts that are all due for a repair when a pause ends. Each check of the live API lists the namespace's pods and
// every attachment, so only those that can get a permit may make one.
import pMap from 'p-map';
import { startLab, startServe, startTemporal, type StartStatus } from '../index.js';
import type { Keep } from '../process/clean-ups.js';
import { type Figure, progress } from './figures.js';

const PATIENT = { everyMs: 1000, timeoutMs: 5 * 60_000 };

export async function benchDueTogether(keep: Keep, starts: number): Promise<Figure[]> {
  const [lab, temporal] = await Promise.all([keep(startLab({ nodes: 'simulated', count: 10 })), keep(startTemporal())]);
  const scenario = await lab.scenario('due');
  const { kube } = scenario;
  const user = await lab.user({ namespace: 'due' });
  const config = {
    // The brake would allow one trial, and so hide what the permits cost.
    storm: { starts: 10 * starts },
    rules: [{ match: 'needs a new pod', cause: 'access-denied' }],
    plans: { 'access-denied': ['recreate-pod'] },
  };
  await kube.create('ConfigMap', { metadata: { name: 'mountmedic-default' }, data: { paused: 'true' } });
  const serve = await keep(startServe({ temporal, kubeconfig: user.kubeconfig, mode: 'pods', config }));

  progress(`Starting ${starts} workspaces that need a new pod, during a pause`);
  const fault = { kind: 'attach-fails', message: 'needs a new pod', curedBy: 'reattach' } as const;
  const workspaces = await pMap(Array.from({ length: starts }), () => scenario.startWorkspace({ fault }), {
    concurrency: 16,
  });
  async function untilEach(accept: (status: StartStatus) => unknown): Promise<void> {
    for (const { instance } of workspaces) await serve.waitForStatus(instance, accept, PATIENT);
  }
  await untilEach(({ waitingFor }) => waitingFor?.includes('resume'));

  const resumedAt = Date.now();
  await kube.patch('ConfigMap', 'mountmedic-default', { data: { paused: 'false' } });
  await untilEach(({ open, waitingFor }) => !open || waitingFor?.includes('a permit'));
  const requests = (await lab.requestsBy(user)).filter(({ at }) => at >= resumedAt);
  // A list that selects one name reads one object, as a get does.
  const lists = (resource: string): number =>
    requests.filter((it) => it.verb === 'list' && it.resource === resource && !it.name).length;
  const permits = requests.filter((it) => it.verb === 'delete' && it.resource === 'pods' && it.code === 200).length;
  const [pods, attachments] = [lists('pods'), lists('volumeattachments')];
  return [
    {
      case: `${starts} starts become due for repair together`,
      measured: `${permits} permits; ${pods} lists of pods and ${attachments} of attachments`,
      target: '3 lists of either for each permit',
      met: permits > 0 && Math.max(pods, attachments) <= 3 * permits,
    },
  ];
}
