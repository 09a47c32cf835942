// Replacements are made from raw JSON, so that fields which we have never heard of survive.
import { z } from 'zod';
import { MARKS } from '../wire/marks.js';
import { withLabelKeysSpent } from './label-keys.js';
import { isWrittenByNetwork } from './network-annotations.js';
import type { Workspace } from '../workspaces/workspace.js';

const strings = z.record(z.string(), z.string());
const metadata = z.looseObject({
  name: z.string(),
  namespace: z.string(),
  labels: strings.optional(),
  annotations: strings.default({}),
  finalizers: z.array(z.string()).optional(),
  ownerReferences: z.array(z.unknown()).optional(),
  managedFields: z.array(z.looseObject({ subresource: z.string().optional(), fieldsV1: z.unknown() })).optional(),
});

const requirement = z.looseObject({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() });
const term = z.looseObject({
  matchExpressions: z.array(z.unknown()).optional(),
  matchFields: z.array(requirement).optional(),
});
const nodeAffinity = z.looseObject({
  requiredDuringSchedulingIgnoredDuringExecution: z.object({ nodeSelectorTerms: z.array(term) }).optional(),
  preferredDuringSchedulingIgnoredDuringExecution: z.array(z.looseObject({ weight: z.number() })).optional(),
});
const container = z.looseObject({
  name: z.string(),
  volumeMounts: z.array(z.looseObject({ name: z.string(), mountPath: z.string() })).optional(),
});

export const podManifestSchema = z.looseObject({
  metadata,
  spec: z.looseObject({
    nodeName: z.string().optional(),
    terminationGracePeriodSeconds: z.number().optional(),
    affinity: z.looseObject({ nodeAffinity: nodeAffinity.optional() }).optional(),
    containers: z.array(container),
    initContainers: z.array(container).optional(),
    volumes: z.array(z.looseObject({ name: z.string() })).optional(),
  }),
});
export const claimManifestSchema = z.looseObject({ metadata, spec: z.looseObject({}) });

export type PodManifest = z.infer<typeof podManifestSchema>;
export type ClaimManifest = z.infer<typeof claimManifestSchema>;
type Term = z.infer<typeof term>;

/**
 * Where a replacement runs. `same` goes through the scheduler, which binds `WaitForFirstConsumer` claims and waits for
 * room. `near` only prefers that node, in case it is full or gone by then. `anywhere` names no node. `direct` is for a
 * cordoned or tainted node, which the scheduler would refuse.
 */
export type Placement = 'same' | 'near' | 'anywhere' | 'direct' | 'elsewhere';

/** The scheduler's binding leaves no trace in `managedFields`, so a `nodeName` there is its creator's choice. */
export function isPinnedByCreator({ metadata: { managedFields = [], annotations } }: PodManifest): boolean {
  return (
    !(MARKS.pinned in annotations) &&
    managedFields.some(({ fieldsV1 }) => JSON.stringify(fieldsV1 ?? '').includes('"f:nodeName"'))
  );
}

const onNode = (operator: string, node: string): z.infer<typeof requirement> => ({
  key: 'metadata.name',
  operator,
  values: [node],
});

const MOST_WEIGHT = 100;

const preferring = (operator: string, node: string): { weight: number; preference: object } => ({
  weight: MOST_WEIGHT,
  preference: { matchFields: [onNode(operator, node)] },
});

function withoutOurPin(terms: Term[], pinned: string | undefined): Term[] {
  const isPin = ({ operator, values }: z.infer<typeof requirement>): boolean =>
    operator === 'In' && values?.[0] === pinned;
  return terms
    .map((it) => (it.matchFields?.slice(-1).some(isPin) ? { ...it, matchFields: it.matchFields.slice(0, -1) } : it))
    .filter(({ matchExpressions = [], matchFields = [] }) => matchExpressions.length + matchFields.length > 0);
}

function place(original: PodManifest, placement: Placement): PodManifest['spec'] {
  const { nodeName, ephemeralContainers, ...spec } = original.spec;
  if (!nodeName) return spec;
  if (placement === 'direct' || isPinnedByCreator(original)) return { ...spec, nodeName };
  const { requiredDuringSchedulingIgnoredDuringExecution: required, ...affinity } = spec.affinity?.nodeAffinity ?? {};
  const pinned = original.metadata.annotations[MARKS.pinned];
  let terms = withoutOurPin(required?.nodeSelectorTerms ?? [], pinned);
  if (placement === 'same') {
    terms = (terms.length > 0 ? terms : [{}]).map((it: Term) => ({
      ...it,
      matchFields: [...(it.matchFields ?? []), onNode('In', nodeName)],
    }));
  } else {
    // A preference, so that a pod which doesn't fit where we want it still runs somewhere.
    const ours = JSON.stringify(preferring('In', pinned ?? ''));
    const own = (affinity.preferredDuringSchedulingIgnoredDuringExecution ?? []).filter(
      (it) => JSON.stringify(it) !== ours,
    );
    // The scheduler adds up the weights, and the pod's own preferences may be what took it to this node.
    const length = 1 + Math.ceil(own.reduce((sum, { weight }) => sum + weight, 0) / MOST_WEIGHT);
    const added = {
      near: [preferring('In', nodeName)],
      anywhere: [],
      elsewhere: Array.from({ length }, () => preferring('NotIn', nodeName)),
    };
    affinity.preferredDuringSchedulingIgnoredDuringExecution = [...own, ...added[placement]];
  }
  const requirements = terms.length > 0 && {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: terms },
  };
  return { ...spec, affinity: { ...spec.affinity, nodeAffinity: { ...affinity, ...requirements } } };
}

/** The annotations that hold a pod, or with `null`, that remove the hold. */
export function holdAnnotations<T extends string | null>(
  { platform }: { platform: { hold?: string } },
  value: T,
): Record<string, T> {
  return { [MARKS.hold]: value, ...(platform.hold && { [platform.hold]: value }) };
}

export const withAnnotation = (pod: PodManifest, key: string, value: string): PodManifest => ({
  ...pod,
  metadata: { ...pod.metadata, annotations: { ...pod.metadata.annotations, [key]: value } },
});

export function replacementPod(original: PodManifest, workspace: Workspace, placement: Placement): PodManifest {
  const { name, namespace, labels, finalizers, ownerReferences, managedFields = [] } = original.metadata;
  const kept = Object.entries(original.metadata.annotations).filter(
    ([key]) => key !== MARKS.pinned && !isWrittenByNetwork(key, managedFields),
  );
  const node = placement !== 'elsewhere' && !isPinnedByCreator(original) && original.spec.nodeName;
  const annotations = {
    ...Object.fromEntries(kept),
    ...holdAnnotations(workspace, 'true'),
    ...(node && { [MARKS.pinned]: node }),
    [MARKS.replaces]: workspace.uid,
    [MARKS.instance]: workspace.instance,
    [MARKS.begunAt]: new Date(workspace.begunAt).toISOString(),
  };
  const metadata = { name, namespace, labels, annotations, finalizers, ownerReferences };
  return { apiVersion: 'v1', kind: 'Pod', metadata, spec: withLabelKeysSpent(place(original, placement)) };
}

const BINDING = /^(pv|volume|volume\.beta)\.kubernetes\.io\/(?!storage-class$)/;

export function replacementClaim(original: ClaimManifest, uid: string, empty: boolean): ClaimManifest {
  const { name, namespace, labels, ownerReferences } = original.metadata;
  const { volumeName, dataSource, dataSourceRef, ...spec } = original.spec;
  const kept = Object.entries(original.metadata.annotations).filter(([key]) => !BINDING.test(key));
  const annotations = { ...Object.fromEntries(kept), [MARKS.replaces]: uid };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace, labels, annotations, ownerReferences },
    spec: empty ? spec : { ...spec, dataSource, dataSourceRef },
  };
}
