// A bare pod's deletion is its user's stop, unless it was ours. After an interruption, only the pod's past tells which.
import { findChange, versionNow } from '../../../cluster/replay.js';
import { pods } from '../../../cluster/resources.js';
import type { PodManifest } from '../../../domain/kubernetes/manifests.js';
import type { Pod } from '../../../domain/kubernetes/objects.js';
import type { SavedManifest } from '../../../domain/wire/saved-manifest.js';
import type { ClusterAccess } from '../../dependencies.js';
import { isHeldByUs, isReplacement } from './hold.js';

/** Others delete with the pod's own grace period or a round one. Ours is never shorter, in case a container starts. */
const EXTRA_GRACE_SECONDS = 7;
const DEFAULT_GRACE_SECONDS = 30;

export async function planDeletion(
  { api }: ClusterAccess,
  { metadata, spec }: PodManifest,
): Promise<NonNullable<SavedManifest['deletion']>> {
  return {
    since: await versionNow(api, pods, metadata),
    gracePeriodSeconds: (spec.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) + EXTRA_GRACE_SECONDS,
  };
}

/** The API server ignores the grace period of a pod that no kubelet has to stop. */
const goesAtOnce = ({ spec, status }: Pod): boolean =>
  !spec.nodeName || status?.phase === 'Failed' || status?.phase === 'Succeeded';

/** Only on proof: a pod that comes back after its stop can be stopped again, but one that is lost ends a start. */
export async function wasDeletedByOther({ api }: ClusterAccess, saved: SavedManifest): Promise<boolean> {
  const { deletion, deleted, turn, created } = saved;
  if (!deletion || deleted || turn || created) return false;
  const first = await findChange(
    api,
    pods,
    saved.pod.metadata,
    deletion.since,
    ({ object: { metadata }, gone }) => metadata.uid === saved.podUid && (gone || Boolean(metadata.deletionTimestamp)),
  );
  if (!first) return false;
  const pod = first.object;
  if (!isHeldByUs(pod, saved)) return true;
  return !goesAtOnce(pod) && pod.metadata.deletionGracePeriodSeconds !== deletion.gracePeriodSeconds;
}

/** Whether an interrupted attempt created the replacement. If that is not there now, someone has deleted it. */
export async function wasCreated({ api }: ClusterAccess, saved: SavedManifest): Promise<boolean> {
  const { pod, turn } = saved;
  return Boolean(await findChange(api, pods, pod.metadata, turn?.since, ({ object }) => isReplacement(object, saved)));
}
