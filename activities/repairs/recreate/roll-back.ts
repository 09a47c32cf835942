// Undoes a recreation that deleted nothing. The manifest goes last, and only once no delete of ours can still succeed.
import { isRefusal } from '../../../cluster/api-error.js';
import { type StoredManifest, livePod } from './saved-pod.js';
import type { SavedManifest } from '../../../domain/wire/saved-manifest.js';
import type { Pod } from '../../../domain/kubernetes/objects.js';
import type { ClusterAccess } from '../../dependencies.js';
import { hold, isHeldByUs, removeHold } from './hold.js';

/**
 * An interrupted attempt's hold or delete may still be on its way. Each names a version of the pod, so this leaves the
 * pod unheld and at a version that neither names.
 */
export async function fenceOff(access: ClusterAccess, saved: SavedManifest, pod: Pod): Promise<void> {
  const unchanged = pod.metadata.resourceVersion === saved.podVersion;
  const held = !unchanged
    ? pod
    : await hold(access, saved, pod).catch((error: unknown) => {
        // The same patch on its way is refused too.
        if (isRefusal(error)) return pod;
        throw error;
      });
  await removeHold(access, saved, held);
}

/** Undoes an interrupted attempt, unless its delete went through: then only `finish` may touch the saved manifest. */
export async function rollBack(access: ClusterAccess, stored: StoredManifest): Promise<'undone' | 'took-effect'> {
  const pod = await livePod(access, stored.saved);
  if (pod?.metadata.uid !== stored.saved.podUid) return 'took-effect';
  if (pod.metadata.deletionTimestamp && isHeldByUs(pod, stored.saved)) return 'took-effect';
  await fenceOff(access, stored.saved, pod);
  return 'undone';
}

/** A lost reply to each of the three writes and a read that finds the manifest gone, or a dying pod's last changes. */
const CALL_OFF_TRIES = 5;

/**
 * For the attempt that saved the manifest, and knows that it has deleted nothing. A later one has only the pod's past to
 * go by, so this tries hard. Its error is no rejection: the manifest must stay for as long as the hold may.
 */
export async function callOff(access: ClusterAccess, stored: StoredManifest, tries = CALL_OFF_TRIES): Promise<void> {
  try {
    const pod = await livePod(access, stored.saved);
    const { uid, resourceVersion } = (await access.saved.read(stored.saved.instance))?.secret.metadata ?? {};
    // A later attempt has rolled this one back. A hold is then that attempt's own.
    if (uid !== stored.secret.metadata.uid) return;
    if (resourceVersion !== stored.secret.metadata.resourceVersion)
      throw new Error('Someone has changed the manifest.');
    if (pod?.metadata.uid === stored.saved.podUid) await fenceOff(access, stored.saved, pod);
    await access.saved.forget(stored);
  } catch (cause) {
    if (tries === 1) throw new Error('The hold on the pod is not removed yet.', { cause });
    await callOff(access, stored, tries - 1);
  }
}
