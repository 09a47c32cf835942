// Names for the product's writes.
import type { Exchange } from '../../../lab/index.js';

function fieldsOf(value: unknown, path: string[] = []): string[] {
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return [`${value === null ? '-' : ''}${path.at(-1)}`];
  return Object.entries(value).flatMap(([key, inner]) => fieldsOf(inner, [...path, key]));
}

/** The same for one step of every start: the method, the resource, and the fields that a patch sets or removes. */
export function kindOf({ method, resource, subresource, text }: Exchange): string {
  if (subresource) return `${method} ${subresource}`;
  if (resource === 'configmaps') return 'the ledger';
  if (resource === 'secrets' && method === 'PATCH') {
    if (text.includes('mountmedic.io/result')) return 'PATCH secrets result';
    const saved = JSON.parse(Buffer.from(JSON.parse(text).data.saved, 'base64').toString());
    return `PATCH secrets ${Object.keys(saved).at(-1)}`;
  }
  const fields = method === 'PATCH' ? fieldsOf(JSON.parse(text)) : [];
  return [method, resource, ...fields.filter((field) => !['uid', 'resourceVersion'].includes(field))].join(' ');
}

export const WRITES = {
  save: /^POST secrets/,
  hold: /^PATCH pods mountmedic.io\/hold/,
  deletePod: /^DELETE pods/,
  noteDeletion: /^PATCH secrets deleted/,
  evict: /^POST eviction/,
  removeFinalizer: /^PATCH pods finalizers/,
  /** The first of these comes when the old pod has gone. */
  noteProgress: /^PATCH secrets (?!deleted)/,
  noteResult: /^PATCH secrets result/,
  deleteClaim: /^DELETE persistentvolumeclaims/,
  createClaim: /^POST persistentvolumeclaims/,
  createPod: /^POST pods/,
  release: /^PATCH pods -mountmedic.io\/hold/,
  forget: /^DELETE secrets/,
  undoRetain: /^PATCH persistentvolumes -/,
  fail: /^PATCH pods .*explicitFail/,
};

export const wasApplied = ({ status = 500 }: Exchange) => status < 300;
