// The second half of a recreation, which may run on any number of replicas at once.
import { setTimeout as sleep } from 'node:timers/promises';
import { ignoring } from '../../../cluster/api-error.js';
import { topic } from '../../../cluster/cache.js';
import { stateOf } from '../../../cluster/past.js';
import { pods } from '../../../cluster/resources.js';
import { type StoredManifest, hasEnded, livePod, rulesOf } from './saved-pod.js';
import type { SavedManifest } from '../../../domain/wire/saved-manifest.js';
import { createPod } from './admission.js';
import { awaitDetach } from './await-detach.js';
import type { Finishing } from '../../dependencies.js';
import { isHeldByUs, isReplacement, removeHold } from './hold.js';
import { waitFor } from '../../next-change.js';
import { publishStranding } from '../../notify/notices.js';
import { isNamespaceGoing, Obstacle, obstacleOf } from '../obstacle.js';
import type { Finished } from '../procedure.js';
import { endingOf, NOT_PUT_BACK } from './result.js';
import { replaceClaim, restoreClaim, whyClaimWasKept } from './replace-claim.js';
import { awaitPodGone } from './await-pod-gone.js';
import { giveUpLease, takeLease, leaseSignal } from './lease.js';
import { wasCreated, wasDeletedByOther } from './whose-deletion.js';

/** A refusal that has lasted this many attempts won't pass by itself. */
const ATTEMPTS_BEFORE_ALERT = 6;

/** Waits for the platform's pause and the old attachment. */
async function waitUntilDue(
  finishing: Finishing,
  first: StoredManifest,
): Promise<{ stored: StoredManifest; stillAttached: boolean }> {
  const { pauseMs = 0 } = rulesOf(finishing, first.saved);
  // Else each attempt would pause anew.
  const stored = pauseMs && !first.saved.goneAt ? await finishing.saved.update(first, { goneAt: Date.now() }) : first;
  const left = Math.min(pauseMs, (stored.saved.goneAt ?? 0) + pauseMs - Date.now());
  if (left > 0) await sleep(left, undefined, { signal: finishing.signal });
  const stillAttached = !(await awaitDetach(finishing, stored.saved));
  if (finishing.deferMs) await sleep(finishing.deferMs, undefined, { signal: finishing.signal });
  return { stored, stillAttached };
}

/** Brings the replacement into being, and records that it did. It records nothing if the start has ended. */
async function replace(finishing: Finishing, first: StoredManifest): Promise<StoredManifest> {
  const { api, saved: manifests } = finishing;
  const { saved } = first;
  const noteIfOurs = async (stored: StoredManifest): Promise<StoredManifest | undefined> => {
    const pod = await livePod(finishing, saved);
    if (!(pod ? isReplacement(pod, saved) : await wasCreated(finishing, stored.saved))) return pod && stored;
    return manifests.update(stored, { created: { claimKept: await whyClaimWasKept(finishing, saved) } });
  };
  const existing = await noteIfOurs(first);
  if (existing) return existing;
  if (await wasDeletedByOther(finishing, first)) return first;

  const due = await waitUntilDue(finishing, first);
  let { stored } = due;
  if (await hasEnded(finishing, saved)) return stored;
  try {
    let claimKept: string | undefined;
    if (saved.claim) {
      stored = await takeLease(finishing, stored);
      // A worker of release 0.1.0 takes no lease, and may have put the pod back on the old claim.
      const meanwhile = await noteIfOurs(stored);
      if (meanwhile) return meanwhile;
      claimKept = await replaceClaim(finishing, saved, leaseSignal(stored));
    }
    stored = await takeLease(finishing, stored, (await stateOf(api, pods, saved.pod.metadata)).version);
    // Last, as any of the steps above may have taken long.
    if (await hasEnded(finishing, saved)) return stored;
    await createPod(api, saved.pod, leaseSignal(stored, saved.deadlineAt));
    return await manifests.update(stored, { created: { claimKept, stillAttached: due.stillAttached } });
  } catch (error) {
    if (isNamespaceGoing(error)) return stored;
    if (obstacleOf(error)) await giveUpLease(finishing, stored);
    throw error;
  }
}

/** Removes our hold once the replacement is scheduled. False if someone has deleted or replaced it by then. */
async function handOver(finishing: Finishing, saved: SavedManifest): Promise<boolean> {
  const { cache, config, signal } = finishing;
  const { namespace, name } = saved.pod.metadata;
  const until = Date.now() + config.limits.schedule;
  let ours = false;
  async function isHandedOver(): Promise<boolean> {
    const pod = await livePod(finishing, saved);
    ours = pod !== undefined && isReplacement(pod, saved);
    if (!pod || !ours || !isHeldByUs(pod, saved)) return true;
    if (!pod.spec.nodeName && !pod.metadata.deletionTimestamp && Date.now() < until) return false;
    // The kubelet writes the pod's first status just now. A conflict with that is one more change to wait on.
    const removed = removeHold(finishing, saved, pod).then(() => true);
    return (await removed.catch(ignoring(404, 409))) ?? false;
  }
  await waitFor(cache, [topic.pod(namespace, name)], isHandedOver, Infinity, signal);
  return ours;
}

async function putBack(finishing: Finishing, first: StoredManifest): Promise<Finished<SavedManifest>> {
  const { fate, stored: seenOff } = await awaitPodGone(finishing, first);
  // A replacement is created once: if it is gone again, then someone has deleted it.
  const stored = fate !== 'gone' || seenOff.saved.created ? seenOff : await replace(finishing, seenOff);
  const { saved } = stored;
  if (fate === 'gone' && saved.created)
    return { ...stored, result: endingOf(finishing, saved, await handOver(finishing, saved)) };
  const claim = fate === 'gone' ? await restoreClaim(finishing, stored) : {};
  // Release 0.1.0 knows no results, but it never creates a pod whose creation is noted.
  const created = claim.rung === 'recreate-claim' ? {} : { claimKept: 'no pod was put back' };
  const result = fate === 'untouched' ? { state: fate } : { ...NOT_PUT_BACK, ...claim };
  return { ...stored, saved: { ...saved, created }, result };
}

export async function finishRecreation(finishing: Finishing, stored: StoredManifest): Promise<Finished<SavedManifest>> {
  const { instance } = stored.saved;
  try {
    const finished = await putBack(finishing, stored);
    const { state } = finished.result;
    finishing.log.info({ instance, state }, state === 'done' ? 'Put the pod back' : 'No pod was put back');
    return finished;
  } catch (error) {
    const obstacle = obstacleOf(error);
    if (finishing.attempt >= ATTEMPTS_BEFORE_ALERT && (obstacle ?? !finishing.signal.aborted))
      void publishStranding(finishing, stored.saved, obstacle ?? String(error));
    throw obstacle ? new Obstacle(`The pod can't be put back yet: ${obstacle}.`) : error;
  }
}
