import type { Node, Pod } from './objects.js';

export type Taint = NonNullable<Node['spec']['taints']>[number];

const CORDON = { key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' };

export const tolerates = ({ spec: { tolerations = [] } }: Pod, taint: Taint): boolean =>
  tolerations.some(
    ({ key, operator, value = '', effect }) =>
      (!key || key === taint.key) &&
      (!effect || effect === taint.effect) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );

function repelling(node: Node | undefined, pod: Pod): Taint[] {
  const taints = [...(node?.spec.taints ?? []), ...(node?.spec.unschedulable ? [CORDON] : [])];
  return taints.filter((taint) => taint.effect !== 'PreferNoSchedule' && !tolerates(pod, taint));
}

/** Whether the scheduler would keep this pod off the node. Workspace nodes often have a taint that their pods tolerate. */
export const repels = (node: Node | undefined, pod: Pod): boolean => repelling(node, pod).length > 0;

/** The same, and not just by a taint that some mountmedic may lift at any moment. */
export const isCordoned = (node: Node | undefined, pod: Pod): boolean =>
  repelling(node, pod).some((taint) => !signatureOf(taint));

/** The parts of the value of any mountmedic's taint. */
export function signatureOf({ value = '' }: Taint): { whose: string; holder: string; until: number } | undefined {
  const [, whose, holder, seconds] = /^mountmedic\.(\w+)\.(\w+)\.(\d+)$/.exec(value) ?? [];
  return whose && holder ? { whose, holder, until: Number(seconds) * 1000 } : undefined;
}

/** Whether each taint that repels the pod expires within that time. One that has expired may never be lifted. */
export const opensWithin = (node: Node, pod: Pod, now: number, ms: number): boolean =>
  repelling(node, pod).every((taint) => {
    const until = signatureOf(taint)?.until ?? Infinity;
    return until > now && until <= now + ms;
  });
