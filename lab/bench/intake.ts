// The webhook beside a bare signal-with-start loop. Both start the same workflow, so the same work follows.
import { Client, Connection } from '@temporalio/client';
import { randomUUID } from 'node:crypto';
import pMap from 'p-map';
import { startLab, startServe, startTemporal, waitUntil } from '../index.js';
import { type Figure, median, percent } from './figures.js';
import type { Keep } from '../process/clean-ups.js';
import { loadOf } from './usage.js';

const [STARTS, SENDERS, ROUNDS] = [100, 16, 11];

export async function benchIntake(keep: Keep): Promise<Figure[]> {
  const [lab, temporal] = await Promise.all([keep(startLab({ nodes: 'simulated' })), keep(startTemporal())]);
  // These starts have no pod. They would otherwise end during a later round.
  const config = { limits: { podAppears: '30m' } };
  const serve = await keep(startServe({ temporal, kubeconfig: (await lab.user()).kubeconfig, config }));
  const connection = await Connection.connect({ address: temporal.address });
  await keep(Promise.resolve({ stop: () => connection.close() }));
  const client = new Client({ connection });

  const bare = (workflowId: string): Promise<unknown> =>
    client.workflow.signalWithStart('rescueStart', {
      ...{ workflowId, taskQueue: 'mountmedic.2', args: [undefined, 2] },
      ...{ signal: 'report', signalArgs: [{ cluster: 'default', source: 'api' }] },
    });
  async function webhook(id: string): Promise<void> {
    const response = await serve.webhook({ status: { id, phase: 'CREATING' } });
    const answer = await response.text();
    if (response.status !== 202) throw new Error(`The webhook answered ${response.status}: ${answer}`);
  }
  async function rateOf(send: (id: string) => Promise<unknown>): Promise<number> {
    await waitUntil('a quiet moment', async () => (await loadOf(temporal, 1500)) < 0.25);
    const begun = performance.now();
    await pMap(Array.from({ length: STARTS }), () => send(randomUUID()), { concurrency: SENDERS });
    return (STARTS * 1000) / (performance.now() - begun);
  }

  await rateOf(webhook);
  const rounds: [bare: number, webhook: number][] = [];
  while (rounds.length < ROUNDS) rounds.push([await rateOf(bare), await rateOf(webhook)]);
  const [theirs, ours] = [median(rounds.map(([it]) => it)), median(rounds.map(([, it]) => it))];
  const measured = `${ours.toFixed(0)} a second, ${percent(ours / theirs)} of the bare loop's ${theirs.toFixed(0)}`;
  return [{ case: 'Webhook intake', measured, target: '80%', met: ours / theirs >= 0.8 }];
}
