// Names why a container exited, from the node worker's measurements and the claim's growth. No log is read.
import { CAUSES } from '../causes/table.js';
import { describe } from '../diagnosis/describe.js';
import type { Diagnosis } from '../diagnosis/diagnosis.js';
import { type Disk, disksOf } from '../diagnosis/disk.js';
import { printable, redact } from '../diagnosis/redact.js';
import type { Claim } from '../kubernetes/objects.js';
import { formatBytes } from '../kubernetes/quantity.js';
import { isShared } from '../safety/growable.js';
import type { RepairContext } from '../safety/repair-context.js';
import type { Measurement, MeasureOrder, MountState } from '../wire/mount.js';
import { type EarlyExit, isOver, lengthOf } from './early-exit.js';
import { faultOf, type MountedCause, userOf } from './examine-mounted.js';
import { type Growth, growthOf, progressOf } from './growth.js';
import { mountEvidence, type Subject, userEvidence, wordsFor } from './words.js';

export interface ExitContext extends Omit<RepairContext, 'diagnosis'> {
  exit: EarlyExit;
  measurements: Measurement[];
}

/** One claim of the container, and each measurement that told something of it. */
interface Examined extends Subject {
  disk: Disk;
  seen: { sizes: string; mount: Exclude<MountState, { state: 'unknown' }>; fault?: MountedCause }[];
}

export function claimsOf({ related, exit }: ExitContext): Pick<Examined, 'claim' | 'use' | 'disk'>[] {
  const disks = disksOf(related);
  return exit.mounts.flatMap((use) => {
    const disk = disks.find(({ claimName }) => claimName === use.claim);
    return disk?.claim && disk.volumeName ? { claim: disk.claim, use, disk } : [];
  });
}

export function orderFor(context: ExitContext): MeasureOrder {
  const { workspace, exit } = context;
  const claims = claimsOf(context);
  const volumes = claims.map(({ disk, use }) => ({
    volume: disk.volumeName ?? '',
    subPath: use.partial ? use.index : undefined,
  }));
  const sizes = claims.map(({ claim }) => claim.status.capacity?.storage).join();
  return {
    node: workspace.pod.spec.nodeName ?? '',
    query: { podUid: workspace.uid, container: exit.status.name, volumes },
    occasion: { sizes, run: exit.run.containerID?.slice(-12) ?? '' },
  };
}

function examine(context: ExitContext): Examined[] {
  const user = userOf(context.workspace.pod, context.exit);
  const claims = claimsOf(context);
  return claims.map((it) => {
    const mustWrite = !isShared(it.claim) || it.use.partial || claims.length === 1;
    const seen = context.measurements.flatMap(({ occasion: { sizes }, mounts }) => {
      const mount = mounts?.[it.disk.volumeName ?? ''];
      return mount && mount.state !== 'unknown' ? { sizes, mount, fault: faultOf(mount, user, mustWrite) } : [];
    });
    return { ...context, ...it, user, seen };
  });
}

/** The growth that was asked for on behalf of this pod, or of an earlier one if it is still under way. */
export function ownGrowth(claim: Claim, { workspace, config, now }: ExitContext): Growth | undefined {
  const growth = growthOf(claim);
  if (!growth || growth.pod === workspace.uid) return growth;
  const underWay = progressOf(claim, growth).stage !== 'done' && now < Date.parse(growth.at) + config.limits.resize;
  return underWay ? growth : undefined;
}

/** `grown`: statfs shows it. `for-next-start`: the disk has grown, and its pod has gone. */
type Verdict = 'growing' | 'grown' | 'for-next-start' | 'full-again' | 'not-grown';

/** Its `premise` is how far our growth has come. */
type ExitDiagnosis = Diagnosis & { premise?: Verdict };

function judgeGrowth(context: ExitContext, { claim, seen }: Examined, growth: Growth): [Verdict, string] {
  const { workspace, config, now } = context;
  const { stage, infeasible, error } = progressOf(claim, growth);
  const last = seen.at(-1);
  const total = last?.mount.state === 'measured' ? last.mount.bytes.total : 0;
  const change = `from ${formatBytes(growth.from)} to ${formatBytes(growth.to)}`;
  const next = isOver(workspace.pod) ? ', so the next start should work' : '';
  const said = error ? `: ${error.replace(/\.$/, '')}` : '';
  if (total > growth.measured)
    return last?.fault
      ? ['full-again', `It was grown ${change}, and is full again.`]
      : ['grown', `has grown ${change}${next}.`];
  if (infeasible) return ['not-grown', `The driver can't grow it ${change}${said}.`];
  if (stage === 'done' && last?.sizes === orderFor(context).occasion.sizes)
    return ['not-grown', `The driver reports that it has grown ${change}, but its file system is no larger.`];
  if (next && stage !== 'asked') return ['for-next-start', `has been grown ${change}${next}.`];
  if (now < Date.parse(growth.at) + config.limits.resize) return ['growing', `It is being grown ${change}.`];
  return ['not-grown', `It was to grow ${change}, but nothing shows that it has${said}.`];
}

function exitEvidence({ status, run }: EarlyExit): string {
  if (run.exitCode === undefined) return `Container ${status.name} exited at once.`;
  return `Container ${status.name} exited with code ${run.exitCode} after ${lengthOf(run) / 1000} s.`;
}

const GRAVEST_FIRST = ['io-errors', 'not-writable', 'volume-full'];
/** A fault of a shared volume is less likely to be what stopped this one workspace. One that has passed comes last. */
function rank({ claim, seen }: Examined): number {
  const fault = seen.at(-1)?.fault;
  return fault ? GRAVEST_FIRST.indexOf(fault) + (isShared(claim) ? 3 : 0) : 6;
}

const CALM = { routine: false, cleared: false, working: false };

function withoutFault(context: ExitContext, claims: Examined[]): ExitDiagnosis | undefined {
  if (claims.length === 0 || claims.some(({ seen }) => seen.length === 0)) return undefined;
  const { evidence, ...described } = describe(context.related, { cause: 'not-storage' });
  const measured = claims.flatMap(({ use, seen }) =>
    seen.slice(-1).map(({ mount }) => mountEvidence(use.claim, mount)),
  );
  return {
    ...described,
    ...CALM,
    cause: 'not-storage',
    summary: 'Its volumes are sound.',
    advice: "Read the container's log.",
    evidence: [exitEvidence(context.exit), ...measured, ...evidence].map(redact),
    plan: [],
  };
}

/** Nothing if no fault is known, and some volume could not be measured. */
export function diagnoseExit(context: ExitContext): ExitDiagnosis | undefined {
  const claims = examine(context);
  const [culprit] = claims.filter(({ seen }) => seen.some(({ fault }) => fault)).sort((a, b) => rank(a) - rank(b));
  const faulty = culprit?.seen.findLast(({ fault }) => fault);
  const last = culprit?.seen.at(-1);
  if (!culprit || !faulty?.fault || !last) return withoutFault(context, claims);

  const { fault: cause, mount } = faulty;
  const { claim, disk, user } = culprit;
  const { name } = claim.metadata;
  const described = describe(context.related, { cause, disk });
  const words = wordsFor(cause, culprit, mount);
  const growth = cause === 'volume-full' ? ownGrowth(claim, context) : undefined;
  const [verdict, said] = growth ? judgeGrowth(context, culprit, growth) : [];
  const helped = verdict === 'grown' || verdict === 'for-next-start';
  const cleared = helped || !last.fault;
  const summary = cleared
    ? `The disk of claim ${name} ${helped ? `was full, and ${said}` : 'is sound again.'}`
    : [words.summary, said].join(' ').trim();
  const plan = context.config.plans[cause] ?? CAUSES[cause].plan;
  const evidence = [
    exitEvidence(context.exit),
    mountEvidence(name, last.mount),
    userEvidence(user),
    ...described.evidence,
  ];
  return {
    ...described,
    ...CALM,
    cause,
    summary: redact(summary),
    advice: redact(cleared ? "If it still does not start, read the container's log." : words.advice),
    commands: [...(cleared ? [] : words.commands.map(printable)), ...described.commands],
    evidence: evidence.map(redact),
    // A pod in which a container has run is never disrupted, and no retry of the kubelet's is worth waiting for.
    plan:
      cleared || verdict === 'growing'
        ? []
        : [...plan.filter(({ rung }) => rung === 'grow' && !growth), { rung: 'fail' }],
    premise: verdict,
    cleared,
    mount: last.mount,
  };
}
