// The state of a start whose container has exited: to be measured, stuck on its volume, running after all, or over.
import { REPAIR_NAMES } from '../repairs/table.js';
import { blockedBy } from '../safety/blocked-by.js';
import type { RepairContext } from '../safety/repair-context.js';
import type { Diagnosis } from '../diagnosis/diagnosis.js';
import { redact } from '../diagnosis/redact.js';
import type { ObservedState } from '../wire/observation.js';
import { doingsOf, findingOf, whereabouts } from '../workspaces/pending-state.js';
import { claimsOf, diagnoseExit, type ExitContext, orderFor, ownGrowth } from './diagnose-exit.js';
import { isOver, upSince } from './early-exit.js';
import { userOf } from './examine-mounted.js';

export interface ExitedView {
  sighting: ObservedState;
  /** Set while the start is stuck on its volume. */
  context?: RepairContext;
  /** When the state will change even if nothing else does. */
  recheckAt?: number;
}

function isMeasured(context: ExitContext): boolean {
  const { measurements, workspace } = context;
  const last = measurements.at(-1);
  if (!last) return false;
  if (isOver(workspace.pod)) return true;
  const { sizes, run } = orderFor(context).occasion;
  // A node worker that is restarting gets a second chance.
  const silences = measurements.slice(-2).filter(({ mounts }) => !mounts).length;
  return (Boolean(last.mounts) || silences === 2) && last.occasion.sizes === sizes && last.occasion.run === run;
}

/** It has no mount, and the node worker takes no path. The kubelet makes a missing one for root, and applies no fsGroup. */
function hostPathOf(exited: ExitContext): string | undefined {
  const { workspace, exit } = exited;
  const [path] = claimsOf(exited).flatMap(({ disk }) => disk.volume?.spec.hostPath?.path ?? []);
  if (path === undefined) return undefined;
  const { uid } = userOf(workspace.pod, exit);
  const writable =
    uid === 0
      ? ''
      : `, and that ${uid ? `user ${uid}` : "the container's user"} may write there, as no fsGroup applies to it`;
  return `it is the hostPath ${redact(path)}. Check on ${workspace.pod.spec.nodeName} that its disk has room${writable}`;
}

function whyUnmeasured(exited: ExitContext): string {
  const { measurements, workspace } = exited;
  const { mounts } = measurements.at(-1) ?? {};
  if (!mounts) return `no node worker of release 0.2.0 or later answered on ${workspace.pod.spec.nodeName}`;
  const reasons = Object.values(mounts).flatMap((it) => (it?.state === 'unknown' ? it.reason : []));
  return hostPathOf(exited) ?? reasons[0] ?? 'its claim is gone';
}

export function exitedState(exited: ExitContext, isBraked: (diagnosis: Diagnosis) => boolean): ExitedView {
  const { workspace, related, exit, ledger, config, now } = exited;
  const diagnosis = diagnoseExit(exited);
  const where = whereabouts(workspace, config.cluster, diagnosis?.culprit.claim);
  if (!isMeasured(exited)) return { sighting: { phase: 'exited', where, order: orderFor(exited) } };

  const since = upSince(workspace.pod, exit);
  const upAt = since + config.limits.stayUp;
  if (now >= upAt) {
    const unaided = diagnosis?.premise !== 'grown' && diagnosis?.premise !== 'full-again';
    return { sighting: { phase: 'started', where, since, unaided } };
  }
  if (!diagnosis || diagnosis.cause === 'not-storage') {
    const reason = `Container ${exit.status.name} exited at once${diagnosis ? '' : `, and its volume could not be measured: ${whyUnmeasured(exited)}`}.`;
    return {
      sighting: {
        phase: 'ended',
        outcome: 'stood-back',
        lost: true,
        reason,
        where,
        finding: diagnosis && findingOf(diagnosis),
      },
    };
  }

  const context = { workspace, related, diagnosis, ledger, config, now };
  const { pod, platform } = workspace;
  const gaveUp = pod.metadata.deletionTimestamp
    ? `The pod was removed, as when ${platform.title} gives up.`
    : 'The pod has failed.';
  const overdue = related.claims
    .flatMap((claim) => ownGrowth(claim, exited) ?? [])
    .map(({ at }) => Date.parse(at) + config.limits.resize);
  const sighting: ObservedState = {
    phase: 'pending',
    podUid: workspace.uid,
    where,
    finding: { ...findingOf(diagnosis), permanent: true },
    plan: diagnosis.plan.flatMap((step) => ('limit' in step ? [] : step)),
    does: doingsOf(diagnosis.plan),
    barred: Object.fromEntries(
      REPAIR_NAMES.map((rung) => [
        rung,
        rung === 'grow' ? blockedBy(rung, context) : 'a container has run in this pod',
      ]),
    ),
    lastFailureAt: 0,
    paused: ledger.paused,
    braked: isBraked(diagnosis),
    exited: { over: isOver(pod) && diagnosis.premise !== 'growing' ? gaveUp : undefined },
  };
  return { sighting, context, recheckAt: Math.min(...[upAt, ...overdue].filter((at) => at > now)) };
}
