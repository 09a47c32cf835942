// A bare pod's deletion is its user's stop, unless it was ours. After an interruption, only the pod's past tells which.
import { findChange, stateOf } from '../../../cluster/past.js';
import { pods } from '../../../cluster/resources.js';
import type { Pod } from '../../../domain/kubernetes/objects.js';
import type { SavedManifest } from '../../../domain/wire/saved-manifest.js';
import type { ClusterAccess } from '../../dependencies.js';
import { isHeldByUs, isReplacement } from './hold.js';
import type { StoredManifest } from './saved-pod.js';

/** Others delete with the pod's own grace period or a round one. Ours is never shorter, in case a container starts. */
const EXTRA_GRACE_SECONDS = 7;
const DEFAULT_GRACE_SECONDS = 30;

export const isDeleted = (pod: Pod | undefined, uid: string): boolean =>
  pod?.metadata.uid !== uid || Boolean(pod.metadata.deletionTimestamp);

/** Nothing if someone has deleted the pod already. */
export async function planDeletion(
  { api }: ClusterAccess,
  { pod: { metadata, spec }, podUid }: SavedManifest,
): Promise<SavedManifest['deletion']> {
  const { object, version: since } = await stateOf(api, pods, metadata);
  const gracePeriodSeconds = (spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) + EXTRA_GRACE_SECONDS;
  return isDeleted(object, podUid) ? undefined : { since, gracePeriodSeconds };
}

/** The API server ignores the grace period of a pod that no kubelet has to stop. */
const goesAtOnce = ({ spec, status }: Pod): boolean =>
  !spec.nodeName || status?.phase === 'Failed' || status?.phase === 'Succeeded';

/** Only on proof: a pod that comes back after its stop can be stopped again, but one that is lost ends a start. */
export async function wasDeletedByOther(access: ClusterAccess, { saved, secret }: StoredManifest): Promise<boolean> {
  const { deletion, deleted, turn, created } = saved;
  if (!deletion || deleted || turn || created) return false;
  const { before, after } =
    (await findChange(access.api, pods, saved.pod.metadata, deletion.since, (it) => isDeleted(it, saved.podUid))) ?? {};
  if (!before) return false;
  // The deletion of a later attempt, which has a manifest of its own, can't be judged by this one.
  if ((await access.saved.read(saved.instance))?.secret.metadata.uid !== secret.metadata.uid)
    throw new Error('A later attempt has gone on with the recreation.');
  if (!isHeldByUs(before, saved)) return true;
  return !goesAtOnce(before) && after?.metadata.deletionGracePeriodSeconds !== deletion.gracePeriodSeconds;
}

/** Whether an interrupted attempt created the replacement. If that is not there now, someone has deleted it. */
export async function wasCreated({ api }: ClusterAccess, saved: SavedManifest): Promise<boolean> {
  const { pod, turn } = saved;
  const isThere = (it: Pod | undefined): boolean => it !== undefined && isReplacement(it, saved);
  return turn?.since !== undefined && Boolean(await findChange(api, pods, pod.metadata, turn.since, isThere));
}
