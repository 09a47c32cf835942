// The old pod's last moments, in which its user may still stop it and a container may still start.
import { ignoring } from '../../../cluster/api-error.js';
import { topic } from '../../../cluster/cache.js';
import { pods } from '../../../cluster/resources.js';
import { type StoredManifest, hasEnded, livePod, rulesOf } from './saved-pod.js';
import { patch } from '../../../cluster/write.js';
import { withAnnotation } from '../../../domain/kubernetes/manifests.js';
import { MARKS } from '../../../domain/wire/marks.js';
import type { Pod } from '../../../domain/kubernetes/objects.js';
import { hasStarted } from '../../../domain/kubernetes/related-objects.js';
import type { Finishing } from '../../dependencies.js';
import { isHeldByUs } from './hold.js';
import { ASK_AGAIN_MS, waitFor } from '../../next-change.js';
import { publishStranding } from '../../notify/notices.js';
import { Obstacle } from '../obstacle.js';
import { fenceOff } from './roll-back.js';
import { wasDeletedByOther } from './whose-deletion.js';

/** A pod that is still terminating after this long is on a node that isn't answering. */
const TERMINATION_MS = 120_000;

type Fate = 'gone' | 'untouched' | 'ended';

async function noteContainerRan({ saved }: Finishing, stored: StoredManifest): Promise<StoredManifest> {
  const { pod } = stored.saved;
  if (MARKS.containerRan in pod.metadata.annotations) return stored;
  return saved.update(stored, { pod: withAnnotation(pod, MARKS.containerRan, 'true') });
}

/**
 * The kubelet ends the grace period after its last word on the containers. Until then the finalizer stays, so the
 * version that this patch names is the pod's last, and no stop or start can have gone unseen.
 */
async function removeFinalizer({ api }: Finishing, pod: Pod, finalizer: string | undefined): Promise<void> {
  const { finalizers = [], deletionGracePeriodSeconds } = pod.metadata;
  if (!finalizer || !finalizers.includes(finalizer) || deletionGracePeriodSeconds) return;
  const metadata = { finalizers: finalizers.filter((name) => name !== finalizer) };
  await patch(api, pods, pod, { metadata }).catch(ignoring(404, 409));
}

/** Waits until the old pod is gone, or it is clear that it is not to be replaced. Such a pod is left unheld. */
export async function awaitPodGone(
  finishing: Finishing,
  first: StoredManifest,
): Promise<{ fate: Fate; stored: StoredManifest }> {
  const { saved } = first;
  const { namespace, name } = saved.pod.metadata;
  const rules = rulesOf(finishing, saved);
  let stored = first;
  let fate: Fate = 'gone';
  let byOther: boolean | undefined;

  async function isOver(): Promise<boolean> {
    const pod = await livePod(finishing, saved);
    if (pod?.metadata.uid !== saved.podUid) return true;
    const deleted = Boolean(pod.metadata.deletionTimestamp);
    const ours = deleted && isHeldByUs(pod, saved) && !(byOther ??= await wasDeletedByOther(finishing, first));
    if (!ours || rules.ending?.(pod) || (await hasEnded(finishing, saved))) {
      await fenceOff(finishing, saved, pod);
      fate = deleted ? 'ended' : 'untouched';
      return true;
    }
    if (hasStarted(pod)) stored = await noteContainerRan(finishing, stored);
    await removeFinalizer(finishing, pod, rules.finalizer);
    return false;
  }

  const savedAt = Date.parse(first.secret.metadata.creationTimestamp ?? '');
  const until = Math.max(savedAt + TERMINATION_MS, Date.now() + 2 * ASK_AGAIN_MS);
  if (!(await waitFor(finishing.cache, [topic.pod(namespace, name)], isOver, until, finishing.signal))) {
    const why = 'the old pod is still terminating, so its node may not be answering';
    void publishStranding(finishing, saved, why);
    throw new Obstacle(why);
  }
  return { fate, stored };
}
