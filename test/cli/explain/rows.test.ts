import { expect, test } from '@jest/globals';
import { explained } from './explained.js';

const MESSAGE =
  'MountVolume.MountDevice failed for volume "pvc-0a1b2c3d-0a1b-0a1b-0a1b-0a1b2c3d4e5f" : rpc error: code = Internal desc = mount: /var/lib/kubelet/plugins/globalmount: /dev/sdc already mounted or mount point busy.';
const CELLS = ['Warning', 'FailedMount', '9s (x4 over 2m)', 'kubelet', MESSAGE];
const ROW = `  ${CELLS.join('  ')}`;

const betweenWords = (width) => ROW.replace(new RegExp(`(.{1,${width}})(?: +|$)`, 'g'), '$1\n');
const atColumn = (width) => ROW.replace(new RegExp(`.{${width}}`, 'g'), '$&\n');

test.each(
  Object.entries({
    'a cell on each line': CELLS.join('\n'),
    'blank lines between the cells': CELLS.join('\n\n'),
    tabs: CELLS.join('\t'),
    'single spaces': CELLS.join(' '),
    "Markdown's table": `| ${CELLS.join(' | ')} |`,
    'a drawn table': `│ ${CELLS.join(' │ ')} │`,
    'the columns of 1.5': `2m\t9s\t4\t{kubelet n1}\t\tWarning\tFailedMount\t${MESSAGE}`,
    'no age': `Warning   FailedMount   kubelet, n1   ${MESSAGE}`,
  }),
)('a row with %s reads as the clean one', async (_, text) => {
  expect(await explained(text)).toEqual(await explained(ROW));
});

test.each([betweenWords, atColumn])('a row that is wrapped %p reads as the clean one, at any width', async (wrap) => {
  const clean = await explained(ROW);
  expect(clean).toMatchObject([{ cause: 'mount-busy', evidence: [`FailedMount: ${MESSAGE}`] }]);
  expect(await explained(wrap(60))).toEqual(clean);
  // At some widths a few lines don't show whether the window breaks within words, so the evidence may be a space off.
  const words = (it) => JSON.stringify(it).replaceAll(' ', '');
  for (let width = 50; width < ROW.length; width++) {
    expect({ width, got: words(await explained(wrap(width))) }).toEqual({ width, got: words(clean) });
  }
});

test.each([
  '-o user=ada,password=Zq7Xw9Vk,vers=3',
  '-o vers=3,licence=Zq7Xw9Vk',
  'with key=Zq7Xw9Vk',
  'at https://ada:Zq7Xw9Vk@files/home',
  '--token Zq7Xw9Vk',
  'accountKey: Zq7Xw9Vk',
])('no part of the secret in "%s" is shown, wherever a window breaks the line', async (secret) => {
  const row = `Warning  FailedMount  9s  kubelet  MountVolume.SetUp failed for volume "pv" : mount ${secret} failed: exit status 32`;
  expect(JSON.stringify(await explained(row))).toContain('[redacted]');
  const leaking = [];
  for (let at = row.indexOf(secret); at <= row.indexOf(secret) + secret.length; at++) {
    const broken = `${row.slice(0, at)}\n${row.slice(at)}`;
    for (const text of [broken, broken.replace(/ ?\n ?/, '\n')])
      if (/Zq|7X|w9|Vk/.test(JSON.stringify(await explained(text)))) leaking.push(text.slice(80));
  }
  expect(leaking).toEqual([]);
});

test('nor is the end of a long secret', async () => {
  const row = `Warning  FailedMount  9s  kubelet  mount failed: token=${'a'.repeat(300)}\nZq7Xw9Vk is refused`;
  expect(JSON.stringify(await explained(row))).toMatch(/token=\[redacted\] is refused/);
});

test('a single break within the deciding word is mended', async () => {
  const all = await explained('Warning  FailedMount  9s  kubelet  mount.nfs: Connection ref\nused');
  expect(all).toMatchObject([{ cause: 'backend-unreachable' }]);
});

test.each([
  `team  9s  Warning  FailedMount  pod/ws  spec.containers{a}  kubelet, n1  ${MESSAGE}   2m   4   ws.17a1b2c3d4e5f607`,
  `team  9s  2m  4  ws.17a1b2c3d4e5f607  Pod  Warning  FailedMount  kubelet, n1  ${MESSAGE}`,
])('finds the pod and the message in %s', async (row) => {
  expect(await explained(row)).toMatchObject([
    { namespace: 'team', name: 'ws', evidence: [`FailedMount: ${MESSAGE}`] },
  ]);
});
