// The notices that activities send. Telling people never fails or delays a repair.
import { Context } from '@temporalio/activity';
import type { SavedManifest } from '../../domain/wire/saved-manifest.js';
import { approvalHeadline } from '../../domain/wire/approval.js';
import { type ApprovalRequest, type ApprovalTerms, nameToApprove } from '../../domain/wire/repair.js';
import type { Notice } from '../../domain/wire/notice.js';
import type { RepairContext } from '../../domain/safety/repair-context.js';
import { repeatedFailures } from '../../domain/safety/failures.js';
import { whereabouts } from '../../domain/workspaces/pending-state.js';
import type { ClusterAccess, Dependencies } from '../dependencies.js';

const INSISTENT_ATTEMPTS = 3;

/** Outcomes and approval requests come only once, so their activity is worth a few more attempts. */
export async function publish(dependencies: ClusterAccess, notice: Notice): Promise<void> {
  try {
    await dependencies.publish(notice);
  } catch (error) {
    const comesOnce = notice.kind === 'outcome' || notice.kind === 'approval';
    if (comesOnce && Context.current().info.attempt <= INSISTENT_ATTEMPTS) throw error;
    dependencies.log.warn({ instance: notice.status.instance }, `Could not hand over a notice: ${String(error)}`);
  }
}

function about({
  workspace,
  diagnosis: { cause, culprit },
  config,
}: RepairContext): Pick<Notice, 'status' | 'culprit'> {
  const where = whereabouts(workspace, config.cluster, culprit.claim);
  return { status: { ...where, instance: workspace.instance, outcome: null, cause, rung: null }, culprit };
}

export function publishApproval(
  dependencies: Dependencies,
  context: RepairContext,
  request: ApprovalRequest,
  terms: ApprovalTerms | undefined,
): Promise<void> {
  const { claimUid, empty, node, basis } = request;
  const name = nameToApprove(request);
  const payload = name?.includes('#') ? name : undefined;
  return publish(dependencies, {
    kind: 'approval',
    // An approval no longer counts once the claim's source has gone, so people are asked anew.
    key: `approval/${context.workspace.instance}/${payload ?? basis ?? claimUid}${empty ? '/empty' : ''}`,
    message: approvalHeadline(request, terms),
    node,
    payload,
    ...about(context),
  });
}

export async function publishRepeats(dependencies: Dependencies, context: RepairContext): Promise<void> {
  const { workspace, ledger, config, now } = context;
  const failed = repeatedFailures(ledger, workspace, config, now);
  // Later starts add to the list, so only the start that comes right after the threshold tells.
  if (failed.length !== config.failures.perWorkspace) return;
  const message = `Workspace ${workspace.key} is stuck again after ${failed.length} failed starts, so its pod is no longer recreated. ${context.diagnosis.summary}`;
  await publish(dependencies, {
    kind: 'repeated',
    key: `repeated/${workspace.key}/${failed[0]}`,
    message,
    ...about(context),
  });
}

export function publishStranding(
  dependencies: ClusterAccess,
  { instance, podUid, pod }: SavedManifest,
  why: string,
): Promise<void> {
  const { namespace, name } = pod.metadata;
  const message = `Pod ${namespace}/${name} was deleted and can't be put back yet: ${why}. Its manifest is saved, and mountmedic keeps trying.`;
  const status = { instance, cluster: dependencies.config.cluster, namespace, outcome: null, cause: null, rung: null };
  return publish(dependencies, { kind: 'stranded', key: `stranded/${podUid}`, message, status, culprit: {} });
}
