// Rule 3: which claims may be recreated unasked, and which may hold the only copy of someone's work.
import { hasTrait } from '../causes/table.js';
import type { Diagnosis } from '../diagnosis/diagnosis.js';
import type { Claim, ClaimSource, Volume } from '../kubernetes/objects.js';
import { claimUses, hasStarted, type RelatedObjects } from '../kubernetes/related-objects.js';
import type { ApprovalRequest, Denial } from '../wire/repair.js';
import type { Workspace } from '../workspaces/workspace.js';

export const sourceOf = ({ spec }: Claim): ClaimSource | undefined => spec.dataSourceRef ?? spec.dataSource;

/** Binding writes the volume's `claimRef` first, so a claim that is still pending may already own data. */
export function volumesOf(claim: Claim, volumes: Volume[]): Volume[] {
  const { name, namespace, uid } = claim.metadata;
  return volumes.filter(
    ({ metadata, spec: { claimRef } }) =>
      metadata.name === claim.spec.volumeName ||
      (claimRef?.namespace === namespace && claimRef?.name === name && (!claimRef.uid || claimRef.uid === uid)),
  );
}

export function sharersOf(claim: Claim, { neighbours }: RelatedObjects): string[] {
  return neighbours
    .filter((pod) => claimUses(pod).some((use) => use.claim === claim.metadata.name))
    .map(({ metadata }) => metadata.name);
}

/** Kubernetes removes its own finalizer once no pod uses the claim. Any other may stay for ever. */
export const foreignFinalizerOf = (claim: Claim): string | undefined =>
  claim.metadata.finalizers?.find((name) => name !== 'kubernetes.io/pvc-protection');

/** A new claim can also bind a volume that someone prepared by hand, with anything on it. */
const wasProvisionedFor = (claim: Claim, { metadata }: Volume): boolean =>
  metadata.annotations?.['pv.kubernetes.io/provisioned-by'] !== undefined &&
  Date.parse(metadata.creationTimestamp ?? '') >= Date.parse(claim.metadata.creationTimestamp ?? '');

/** Unless it waited for its first consumer, a volume can be provisioned just before the platform creates the pod. */
const HEAD_START_MS = 2000;

/** Nothing on a successor says whether an earlier pod ran, and we may never have seen that pod. */
function predates({ begunAt }: Workspace, claim: Claim, { metadata }: Volume): boolean {
  const waited = claim.metadata.annotations?.['volume.kubernetes.io/selected-node'] !== undefined;
  return Date.parse(metadata.creationTimestamp ?? '') < begunAt - (waited ? 0 : HEAD_START_MS);
}

/** Why the claim may hold work that exists nowhere else, leaving its source aside. */
function whyUsed(workspace: Workspace, claim: Claim, related: RelatedObjects): string | undefined {
  const { pod, platform } = workspace;
  if (!platform.madeForThisStart) return `a claim of ${platform.title} is kept from one start to the next`;
  const [sharer] = sharersOf(claim, related);
  if (sharer) return `pod ${sharer} uses it too`;
  const volumes = volumesOf(claim, related.volumes);
  if (volumes.length === 0 && !claim.spec.volumeName) return undefined;
  if (hasStarted(pod) || !platform.madeForThisStart(pod, claim)) return 'it was not made for this start, or was used';
  if (volumes.length === 0 || !volumes.every((volume) => wasProvisionedFor(claim, volume))) {
    return 'its volume was not provisioned for it';
  }
  return volumes.some((volume) => predates(workspace, claim, volume)) ? 'an earlier pod may have used it' : undefined;
}

/** Why the claim is not disposable, or nothing if it is. A claim with no source has a usable one: emptiness. */
export function whyPrecious(
  workspace: Workspace,
  claim: Claim,
  related: RelatedObjects,
  sourceUsable: boolean,
): string | undefined {
  return whyUsed(workspace, claim, related) ?? (sourceUsable ? undefined : 'its source is gone or not ready');
}

/** Rule 5: a rescan can't wipe a volume that has never held anything. */
export function isProvablyEmpty(workspace: Workspace, claim: Claim, related: RelatedObjects): boolean {
  return !sourceOf(claim) && !whyUsed(workspace, claim, related);
}

const answerForEmpty = (name: string): string => `${name}#empty`;

function approvalRequest(claim: Claim, why: string, empty: boolean, worse: boolean): ApprovalRequest {
  const { name, uid = '' } = claim.metadata;
  // A repeated answer to the earlier request must not pass for this one's.
  const answer = worse ? answerForEmpty(name) : name;
  const source = sourceOf(claim);
  const restored = source && !empty && `restored from ${source.kind} ${source.name}`;
  const content = restored
    ? `would be ${restored}, so the workspace would lose whatever was written since`
    : `would be EMPTY, as ${source ? 'its source is gone' : 'it has no source'}, so the workspace would start without its files`;
  const old = ['the old volume', claim.spec.volumeName].filter(Boolean).join(' ');
  const message = `Claim ${name} may hold the only copy of its data: ${why}. A new claim ${content}; ${old} would be retained as it is. Send \`approve\` with "${answer}" to recreate the claim and the pod.`;
  const loss = restored
    ? `Its new claim ${name} was ${restored}, and lacks whatever was written since.`
    : `Its new claim ${name} is EMPTY: it has none of the workspace's files.`;
  return { claim: answer, claimUid: uid, empty, message, loss };
}

/** Whether a new claim may take this one's place. An approval holds only for the claim and the content that it named. */
export function consentFor(
  { workspace, related, diagnosis }: { workspace: Workspace; related: RelatedObjects; diagnosis: Diagnosis },
  claim: Claim,
  source: 'usable' | 'gone' | 'unsure',
  approved: ApprovalRequest | undefined,
): Exclude<Denial, { answer: 'later' }> | { answer: 'disposable' | 'approved' } {
  const { name, uid } = claim.metadata;
  const precious = whyPrecious(workspace, claim, related, source === 'usable');
  if (!precious) return { answer: 'disposable' };
  if (!hasTrait(diagnosis.cause, 'pastSaving'))
    return { answer: 'refused', reason: `claim ${name} may hold the only copy of its data: ${precious}` };
  const empty = source === 'gone';
  const isNamed = approved?.claim === name || approved?.claim === answerForEmpty(name);
  const earlier = isNamed && approved.claimUid === uid ? approved : undefined;
  if (earlier?.empty === empty) return { answer: 'approved' };
  return { answer: 'needs-approval', request: approvalRequest(claim, precious, empty, empty && Boolean(earlier)) };
}
