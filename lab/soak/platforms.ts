// How each platform begins a start, and how it stops one.
import { startWorkload, waitUntil } from '../index.js';
import type { Files, Scenario, Stored, Verdict } from '../index.js';
import { ignoring } from '../kube/connection.js';
import { SHAPES } from '../platform-shapes.js';
import type { Story } from './stories.js';

export interface Begun {
  /** Of its claim, and the label `workload` of its pods. */
  name: string;
  /** Its workflow's ID. */
  instance: string;
  claimUid: string;
  /** False if there is no pod to carry the stop. */
  stop(): Promise<boolean>;
  verdict(): Verdict | undefined;
}

async function beginGitpod(scenario: Scenario, story: Story, files: Files): Promise<Begun> {
  const { kube } = scenario;
  const [node = ''] = story.nodes;
  const workspace = await scenario.startWorkspace({
    ...{ instance: story.id, node, fault: story.fault?.(node), snapshot: files },
    editPod: ({ metadata }) => Object.assign(metadata?.labels ?? {}, { workload: metadata?.name }),
  });
  const { name, instance, snapshotName = '' } = workspace;
  if (story.onlyCopy) {
    const isOver = (): unknown => workspace.calls('provision', 'ok')[0] ?? workspace.verdict;
    await waitUntil(`a volume for ${name}`, isOver, { timeoutMs: 300_000 });
    await kube.delete('VolumeSnapshot', snapshotName);
  }
  const claimUid = workspace.firstClaimUid;
  return { name, instance, claimUid, stop: () => workspace.stop(), verdict: () => workspace.verdict };
}

/** Deleting a pod that is terminating already changes nothing, so that carries no stop either. */
async function stopBarePod({ kube }: Scenario, name: string): Promise<boolean> {
  const pod = await kube.get('Pod', name);
  if (!pod || pod.metadata.deletionTimestamp) return false;
  const { uid, resourceVersion } = pod.metadata;
  const deletion = kube.connection.request('DELETE', kube.path('Pod', name), {
    preconditions: { uid, resourceVersion },
  });
  return Boolean(await deletion.catch(ignoring(404, 409)));
}

export async function begin(scenario: Scenario, story: Story, files: Files): Promise<Begun> {
  const { id: name, platform, nodes } = story;
  if (platform === 'gitpod') return beginGitpod(scenario, story, files);
  const { kube } = scenario;
  const shape = SHAPES[platform](name);
  const fault = story.fault?.(nodes[0] ?? '');
  const { owner, first } = await startWorkload(scenario, name, { ...shape, files, nodes, fault });
  return {
    name,
    instance: platform === 'coder' ? owner : first.metadata.uid,
    claimUid: (await kube.waitFor('PersistentVolumeClaim', name)).metadata.uid,
    verdict: () => undefined,
    async stop() {
      if (shape.kind === 'Pod') return stopBarePod(scenario, name);
      await (platform === 'coder'
        ? kube.delete(shape.kind, name)
        : kube.patch(shape.kind, name, { spec: { replicas: 0 } }));
      return true;
    },
  };
}

/** The ID of the start that is stuck once the pod `old` is terminating on a dead node. */
export function instanceAfter({ platform }: Story, begun: Begun, old: string, next?: Stored<'Pod'>): string {
  if (platform === 'kubeflow') return `after-${old}`;
  return platform === 'devworkspace' && next ? next.metadata.uid : begun.instance;
}
