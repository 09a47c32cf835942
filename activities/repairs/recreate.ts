// Deletes a bare pod and creates it again, perhaps elsewhere or on a new claim. docs/recovery.md lists each write.
import { wasRejected } from '../../cluster/api-error.js';
import { installationOf } from '../../cluster/installation-mark.js';
import { pods } from '../../cluster/resources.js';
import { remove } from '../../cluster/write.js';
import { withAnnotation } from '../../domain/kubernetes/manifests.js';
import { MARKS } from '../../domain/wire/marks.js';
import { changed, refused } from '../../domain/wire/repair.js';
import { savedManifestSchema } from '../../domain/wire/saved-manifest.js';
import { deletionBlocker } from '../guard/deletion-blockers.js';
import { leftMounted } from './left-mounted.js';
import { Procedure } from './procedure.js';
import { finishRecreation } from './recreate/finish.js';
import { hold } from './recreate/hold.js';
import { isLeasedToOther } from './recreate/lease.js';
import { prepareRecreation } from './recreate/prepare.js';
import { callOff, rollBack } from './recreate/roll-back.js';
import { livePod } from './recreate/saved-pod.js';
import { isDeleted, planDeletion } from './recreate/whose-deletion.js';
import { claimsOwnedByPod, planRetention } from './retain-claims.js';

export default new Procedure({
  intent: savedManifestSchema,

  async prepare(dependencies, checked, request) {
    const { api, config } = dependencies;
    const { workspace, signal } = checked;
    const blocker = await deletionBlocker(api, checked);
    if (blocker) return refused(blocker);
    const manifest = await prepareRecreation(dependencies, checked, request);
    if ('answer' in manifest) return manifest;
    const mounted = await leftMounted(dependencies, checked, 'optional');
    if (mounted) return mounted;
    const retention = await planRetention(dependencies, checked, claimsOwnedByPod(checked));
    const deletion = await planDeletion(dependencies, manifest);
    if (!deletion) return changed('the pod is gone');
    const pod = withAnnotation(manifest.pod, MARKS.installation, installationOf(api, config));
    return {
      intent: { ...manifest, pod, deletion },
      async apply(stored) {
        await retention.apply();
        const held = await hold(dependencies, stored.saved, workspace.pod, signal).catch(async (error: unknown) => {
          if (!wasRejected(error)) await callOff(dependencies, stored);
          throw error;
        });
        await remove(api, pods, held, signal, deletion.gracePeriodSeconds).catch(async (error: unknown) => {
          if (wasRejected(error)) await callOff(dependencies, stored);
          throw error;
        });
        // Without this note the pod's past is asked. A rejection that got out would have the manifest forgotten.
        await dependencies.saved.update(stored, { deleted: true }).catch(() => undefined);
        return undefined;
      },
    };
  },

  tookEffect: async (access, saved) => isDeleted(await livePod(access, saved), saved.podUid),
  rollBack,
  isLeased: isLeasedToOther,
  finish: finishRecreation,
});
