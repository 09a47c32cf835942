// A home with no room left, under the power `grow`: on a real node, with the chart's rights and the default limits.
import { setTimeout as sleep } from 'node:timers/promises';
import { checksumsOf, installChart, startLab, startNodeWorker, startServe, startTemporal } from '../index.js';
import { type Scenario, type Serve, startWorkload, type Stored, WRITE_OR_EXIT } from '../index.js';
import { type Shape, SHAPES } from '../platform-shapes.js';
import type { Keep } from '../process/clean-ups.js';
import { type Figure, progress, seconds } from './figures.js';

const files = { 'notes.txt': 'a week of work' };
const CUT_OFF = { timeoutMs: 180_000, everyMs: 250 };
/** So that they don't queue for the machine. */
const APART_MS = 15_000;

const PLATFORMS: Record<string, Shape> = { JupyterHub: SHAPES.jupyterhub, Kubeflow: SHAPES.kubeflow };
const CASES = Object.entries(PLATFORMS).flatMap(([platform, objects]) =>
  (['no-bytes-left', 'no-inodes-left'] as const).map((fault) => ({ platform, objects, fault })),
);

function exitOf({ status }: Stored<'Pod'>): string | undefined {
  const { state, lastState } = status?.containerStatuses?.[0] ?? {};
  return (lastState?.terminated ?? state?.terminated)?.finishedAt;
}

async function run(
  scenario: Scenario,
  serve: Serve,
  { platform, objects, fault }: (typeof CASES)[number],
): Promise<Figure> {
  const name = `${platform.toLowerCase()}-${fault}`;
  const workload = await startWorkload(scenario, name, {
    ...{ ...objects(name), nodes: ['node1'], files, fault },
    editPod(spec) {
      for (const container of spec.containers) container.command = ['sh', '-c', `${WRITE_OR_EXIT}; exec sleep 3600`];
    },
  });
  const { uid } = workload.first.metadata;
  // The kubelet's times are cut to whole seconds, which can only make ours look longer.
  const exitedAt = Date.parse(exitOf(await workload.pod(exitOf, CUT_OFF)) ?? '');
  await serve.waitForStatus(uid, ({ cause }) => cause === 'volume-full', CUT_OFF);
  const namedMs = Date.now() - exitedAt;
  const { outcome } = await serve.waitForEnd(uid, CUT_OFF);
  const { startedAt = '' } = (await workload.running()).status?.containerStatuses?.[0]?.state?.running ?? {};
  const runningMs = Date.parse(startedAt) - exitedAt;
  const growths = scenario.journal.entries({ operation: 'expand', claim: name }).length;
  const sums = await workload.checksums();
  const intact = Object.entries(checksumsOf(files)).every(([file, sum]) => sums[file] === sum);
  return {
    case: `A ${platform} home with ${fault.replaceAll('-', ' ')}`,
    measured: `named after ${seconds(namedMs)}, running after ${seconds(runningMs)}; ${outcome}, ${growths} growth, ${intact ? 'the same' : 'other'} checksums`,
    target: '5 s and 45 s after the exit',
    met: namedMs <= 5000 && runningMs <= 45_000 && outcome === 'repaired' && growths === 1 && intact,
  };
}

export async function benchFullHomes(keep: Keep): Promise<Figure[]> {
  const [lab, temporal] = await Promise.all([keep(startLab({ nodes: 'real' })), keep(startTemporal())]);
  const scenario = await lab.scenario('homes', { fsType: 'xfs', allowVolumeExpansion: true });
  const { kubeconfig, config } = await installChart(lab, {
    config: { mode: 'pods', allow: ['grow'], namespaces: ['homes'] },
  });
  const [serve] = await Promise.all([
    keep(startServe({ temporal, kubeconfig, config })),
    keep(startNodeWorker({ temporal, name: 'node1', mode: 'pods' })),
  ]);
  progress(`Starting ${CASES.length} workspaces on full homes`);
  return Promise.all(CASES.map((it, index) => sleep(index * APART_MS).then(() => run(scenario, serve, it))));
}
