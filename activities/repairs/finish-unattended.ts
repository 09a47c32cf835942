// Finishes a repair that no activity in this process sees to: Temporal may be down, or the workflow wedged or gone.
import { setTimeout as sleep } from 'node:timers/promises';
import { ATTEMPT_MS } from '../../domain/wire/timing.js';
import type { ClusterAccess } from '../dependencies.js';
import { finishIntent, isBeingFinished } from './finish-intent.js';
import { openIntent } from './procedure.js';

/** The workflow goes first. Only its `beginRepair` knows for sure whether a pod that has just gone was ours to put back. */
const HEAD_START_MS = 10_000;
/** A worker of release 0.1.0 takes no lease. It sees within 3 s that the pod is due, so it too goes first. */
const DEFER_MS = 5000;
const RETRY_MS = 10_000;

async function isUnattended(access: ClusterAccess, instance: string, signal: AbortSignal): Promise<boolean> {
  if (isBeingFinished(instance)) return false;
  const stored = await access.saved.read(instance);
  if (!stored || stored.result) return false;
  const age = Date.now() - Date.parse(stored.secret.metadata.creationTimestamp ?? '');
  if (age < HEAD_START_MS) await sleep(Math.min(HEAD_START_MS - age, HEAD_START_MS), undefined, { signal });
  const { procedure, stored: opened } = await openIntent(stored);
  const mayBeBeginning = age < ATTEMPT_MS && !(await procedure.tookEffect(access, opened.saved));
  return !mayBeBeginning && !isBeingFinished(instance);
}

/** Never rejects. The result stays in the intent, for the workflow to collect. */
export async function finishUnattended(access: ClusterAccess, instance: string, signal: AbortSignal): Promise<void> {
  for (let attempt = 1; !signal.aborted; attempt += 1) {
    try {
      if (!(await isUnattended(access, instance, signal))) return;
      await finishIntent({ ...access, signal, attempt, deferMs: DEFER_MS }, instance, (finished) =>
        access.saved.noteResult(finished, finished.result),
      );
      return;
    } catch (error) {
      if (attempt === 1 && !signal.aborted)
        access.log.warn({ instance }, `The sweep could not finish a repair yet: ${String(error)}`);
      await sleep(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }
}
