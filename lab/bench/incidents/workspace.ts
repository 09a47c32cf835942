// Starts an incident's workspace, on its platform's kind of pod.
import { type Scenario, startWorkload, type Stored, WRITE_OR_EXIT } from '../../index.js';
import { type Shape, SHAPES } from '../../platform-shapes.js';
import { recreateIfPending, replaceIfPending } from '../baseline.js';
import { type Incident, NODES, type Platform } from './incident.js';

export const files = { 'notes.txt': 'a week of work', 'data/runs.csv': '1,2,3' };

export interface Started {
  /** The ID of its start in mountmedic. */
  instance: string;
  /** The name of its claim, with which that of each of its pods begins. */
  name: string;
  pod: () => Promise<Stored<'Pod'> | undefined>;
  /** The snapshot that holds its files, unless its disk has the only copy. */
  snapshot?: string;
  runScript: (signal: AbortSignal) => Promise<void>;
}

const OBJECTS: Record<Exclude<Platform, 'Gitpod'>, Shape> = {
  JupyterHub: SHAPES.jupyterhub,
  Che: SHAPES.devworkspace,
  Kubeflow: SHAPES.kubeflow,
  Coder: SHAPES.coder,
};

const SERVER = ['sh', '-c', `${WRITE_OR_EXIT}; trap "exit 0" TERM; sleep 3600 & wait`];

export async function startIncident(scenario: Scenario, { id, platform, rebuild }: Incident): Promise<Started> {
  const { fault, claim, movable, prepare, editPod } = rebuild;
  if (platform === 'Gitpod') {
    const workspace = await scenario.startWorkspace({ fault, snapshot: files });
    const { instance, name, snapshotName: snapshot } = workspace;
    return {
      instance,
      name,
      snapshot,
      pod: () => workspace.pod(),
      runScript: (signal) => recreateIfPending(workspace, signal),
    };
  }
  const workload = await startWorkload(scenario, id, {
    ...{ ...OBJECTS[platform](id), files, fault, claim },
    nodes: movable ? [NODES.first, NODES.other] : [NODES.first],
    beforePod: async () => prepare?.(scenario, id),
    editPod(spec) {
      for (const container of spec.containers) container.command = SERVER;
      editPod?.(spec);
    },
  });
  return {
    instance: platform === 'Coder' ? workload.owner : workload.first.metadata.uid,
    name: id,
    pod: async () => (await workload.pods())[0],
    runScript: (signal) => replaceIfPending(workload, signal),
  };
}
