// On the real API server, after a restart that has emptied its watch cache.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { connect } from '../../cluster/api.js';
import { findChange, stateOf } from '../../cluster/past.js';
import { configMaps } from '../../cluster/resources.js';
import { type Lab, startLab } from '../../lab/index.js';

const named = { namespace: 'default', name: 'watched' };
let lab: Lab;
let api;
let since: string;

beforeAll(async () => {
  lab = await startLab({ nodes: 'simulated', count: 1 });
  api = connect({ kubeconfig: (await lab.user()).kubeconfig });
  const kube = lab.kube.in('default');
  const label = (name: string, step: number) =>
    kube.patch('ConfigMap', name, { metadata: { labels: { step: `${step}` } } });
  await kube.create('ConfigMap', { metadata: { name: 'watched-too' } });
  since = (await stateOf(api, configMaps, named)).version;
  await kube.create('ConfigMap', { metadata: { name: 'watched' } });
  for (let step = 1; step <= 100; step++) await label('watched', step);
  await kube.delete('ConfigMap', 'watched');
  for (let step = 1; step <= 100; step++) await label('watched-too', step);
  await lab.crashApiServer(0);
}, 120_000);
afterAll(() => lab?.stop(), 60_000);

const stepOf = (object) => Number(object?.metadata.labels?.step ?? 0);

test.each([1, 2, 23, 50])('finds the very change that made step %d, although the object has gone', async (step) => {
  const change = await findChange(api, configMaps, named, since, (it) => stepOf(it) >= step);
  expect([stepOf(change?.before), stepOf(change?.after)]).toEqual([step - 1, step]);
});

test('finds a creation, and the deletion after it', async () => {
  const creation = await findChange(api, configMaps, named, since, Boolean);
  expect([creation?.before, creation?.after?.metadata.name]).toEqual([undefined, 'watched']);
  const deletion = await findChange(api, configMaps, named, creation!.after!.metadata.resourceVersion!, (it) => !it);
  expect([stepOf(deletion?.before), deletion?.after]).toEqual([100, undefined]);
});

test('finds nothing that never held, or that held from the beginning', async () => {
  expect(await findChange(api, configMaps, named, since, (it) => stepOf(it) > 100)).toBeUndefined();
  expect(await findChange(api, configMaps, named, since, (it) => !it)).toBeUndefined();
});
