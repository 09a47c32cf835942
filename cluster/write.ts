// Rule 2: no patch or delete can hit an object other than the one that was checked.
import type { KubeObject } from '../domain/kubernetes/objects.js';
import type { Api } from './api.js';
import { pathOf, type Resource } from './resources.js';

interface Patch {
  metadata?: {
    annotations?: Record<string, string | null>;
    labels?: Record<string, string | null>;
    finalizers?: string[];
  };
  spec?: Record<string, unknown>;
}

/** Patches an object only if it is still exactly as it was read. */
export async function patch<T extends KubeObject>(
  api: Api,
  resource: Resource<T>,
  { metadata: { namespace, name, uid, resourceVersion } }: T,
  change: Patch,
  signal?: AbortSignal,
): Promise<T> {
  const body = { ...change, metadata: { ...change.metadata, uid, resourceVersion } };
  return resource.schema.parse(await api.send(pathOf(resource, namespace, name), { method: 'PATCH', body, signal }));
}

/** A dry run of `patch`, which throws if the cluster would refuse it. */
export async function tryPatch<T extends KubeObject>(
  api: Api,
  resource: Resource<T>,
  { metadata: { namespace, name } }: T,
  body: Patch,
  signal?: AbortSignal,
): Promise<void> {
  await api.send(pathOf(resource, namespace, name), { method: 'PATCH', query: { dryRun: 'All' }, body, signal });
}

export const preconditionsOf = ({ metadata: { uid, resourceVersion } }: KubeObject): object => ({
  preconditions: { uid, resourceVersion },
});

/** Deletes gracefully: only that makes the kubelet drop the volume, and with it the volume's backoff. */
export async function remove<T extends KubeObject>(
  api: Api,
  resource: Resource<T>,
  object: T,
  signal?: AbortSignal,
  gracePeriodSeconds?: number,
): Promise<void> {
  const { namespace, name } = object.metadata;
  const body = { ...preconditionsOf(object), gracePeriodSeconds };
  await api.send(pathOf(resource, namespace, name), { method: 'DELETE', body, signal });
}
