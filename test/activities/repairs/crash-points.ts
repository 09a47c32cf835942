// Each rung is recorded once. Each write in the recording is then a point at which a start of its own is interrupted.
import { expect } from '@jest/globals';
import { checksumsOf, type Exchange, waitUntil } from '../../../lab/index.js';
import { parkEviction } from './evictions.js';
import { CAUSE_FOR, type Medic, PATIENCE, rig, type Rung, trial } from './rig.js';
import { faultFor, files, Start } from './start.js';
import { kindOf, wasApplied, WRITES } from './writes.js';

const RUNGS = Object.keys(CAUSE_FOR) as Rung[];

function begin(medic: Medic, rung: Rung) {
  const namespace = medic === rig.mortal ? rung : 'lost';
  if (rung === 'move-pod') return Start.bare(medic, namespace, faultFor(rung));
  return Start.gitpod(medic, namespace, rung, {
    // Without this annotation the claim may have been used, so failing the start must keep its volume.
    editPod: ({ metadata }) => rung === 'fail' && delete metadata!.annotations!['gitpod/never-ready'],
  });
}

async function expectItsEnd(start: Start, rung: Rung) {
  if (rung !== 'fail') return start.expectRepairedBy(rung);
  expect(await start.end()).toMatchObject({ outcome: 'failed' });
  expect((await start.workspace!.waitForVerdict('failed')).message).toContain(start.volume);
  await start.scenario.kube.waitUntilGone('PersistentVolumeClaim', start.first.name, PATIENCE);
  await start.expectNothingLeft();
  expect(await start.policy()).toBe('Retain');
  expect(await start.scenario.volumeChecksums(start.volume)).toEqual(checksumsOf(files));
}

/** On the `serve` that nobody kills, as a test may ask for a recording at any time. */
async function record(rung: Rung): Promise<string[]> {
  const start = await begin(rig.steady, rung);
  await start.report();
  await expectItsEnd(start, rung);
  // A result is noted only if Temporal happens to be slow.
  const kinds = start
    .applied()
    .map(kindOf)
    .filter((kind) => !WRITES.noteResult.test(kind));
  // On a busy machine an attempt can miss its gap between retries. It is rolled back, and is left out here.
  const isSave = (kind: string) => WRITES.save.test(kind);
  if (kinds.some(isSave)) kinds.splice(kinds.findIndex(isSave), kinds.findLastIndex(isSave) - kinds.findIndex(isSave));
  return kinds;
}

/** The sweep lets a volume go before or after the workflow drops the manifest. */
const isOrdered = (kind: string) => !WRITES.undoRetain.test(kind) && !WRITES.forget.test(kind);

const holdsInOrder = (all: string[], wanted: string[]) =>
  all.reduce((found, kind) => found + Number(kind === wanted[found]), 0) === wanted.length;

/** Parks a start at the last of these writes. Until the kill, none of its later writes gets through. */
async function park(rung: Rung, writes: string[], side: 'before' | 'after', killed: Promise<void>) {
  const start = await begin(rig.mortal, rung);
  let reached = false;
  const isThePoint = (it: Exchange) =>
    kindOf(it) === writes.at(-1) && holdsInOrder(start.applied().map(kindOf), writes.slice(0, -1).filter(isOrdered));
  const end = start.medic.proxy.on(
    (it) => start.owns(it) && (reached || isThePoint(it)),
    async (exchange) => {
      if (!reached && side === 'after') {
        await exchange.forward();
        if (!wasApplied(exchange)) return;
      }
      reached = true;
      // All starts' ledger writes go through one queue, and all volumes through one sweep: parking would stop them all.
      const shared = exchange.resource === 'configmaps' || WRITES.undoRetain.test(kindOf(exchange));
      if (!shared) await killed;
      exchange.drop();
    },
  );
  void killed.then(end);
  await start.report();
  const title = `${rung}, killed ${side} write ${writes.length} (${writes.at(-1)})`;
  const missed = await start.explain(waitUntil(title, () => reached, PATIENCE)).then(() => undefined, String);
  return { start, rung, title, missed };
}

const recordings = new Map<Rung, Promise<string[]>>();
const recording = (rung: Rung) => recordings.get(rung) ?? recordings.set(rung, record(rung)).get(rung)!;

export function crashPoints(rungs: Rung[]) {
  trial(
    `ends ${rungs.join(', ')} and an eviction well, whichever write its worker is killed before or after`,
    async () => {
      let kill!: () => void;
      const killed = new Promise<void>((resolve) => (kill = resolve));
      const parkAtEachPoint = async (rung: Rung) => {
        const kinds = await recording(rung);
        expect(kinds.length).toBeGreaterThanOrEqual(3);
        const upTo = kinds.map((_, index) => kinds.slice(0, index + 1));
        return Promise.all(upTo.flatMap((it) => [park(rung, it, 'before', killed), park(rung, it, 'after', killed)]));
      };
      const [victims, evicted] = await Promise.all([
        Promise.all(rungs.map(parkAtEachPoint)).then((all) => all.flat()),
        Promise.all([parkEviction('before', killed), parkEviction('after', killed)]),
      ]);
      await rig.mortal.serve.kill();
      kill();
      await rig.mortal.serve.restart();

      const failures = await Promise.all(
        victims.map(async ({ start, rung, title, missed }) => {
          const failure = missed ?? (await expectItsEnd(start, rung).catch(String));
          return failure ? [`${title}: ${failure}`] : [];
        }),
      );
      expect(failures.flat()).toEqual([]);
      await Promise.all(evicted.map((expectItsEnd) => expectItsEnd()));
    },
  );
}

export function lostReplies() {
  for (const rung of RUNGS) {
    trial(`ends ${rung} well although each of its writes is applied and loses its reply`, async () => {
      const start = await begin(rig.steady, rung);
      // A roll-back makes the same writes as the end of a recreation, and both must lose their replies.
      const lost = { early: [] as string[], late: [] as string[] };
      const decisive = rung === 'fail' ? WRITES.fail : WRITES.deletePod;
      const lostSoFar = () => (start.applied(decisive).length > 0 ? lost.late : lost.early);
      start.medic.proxy.on(
        (it) => start.owns(it) && !lostSoFar().includes(kindOf(it)),
        async (exchange) => {
          await exchange.forward();
          if (!wasApplied(exchange)) return;
          lostSoFar().push(kindOf(exchange));
          exchange.drop();
        },
      );
      await start.report();
      await expectItsEnd(start, rung);
      // That note follows only a deletion that was answered.
      const kinds = (await recording(rung)).filter((kind) => !WRITES.noteDeletion.test(kind));
      const turningPoint = kinds.findIndex((kind) => decisive.test(kind));
      expect(lost).toEqual({
        early: expect.arrayContaining(kinds.slice(0, turningPoint)),
        late: expect.arrayContaining(kinds.slice(turningPoint)),
      });
    });
  }
}
