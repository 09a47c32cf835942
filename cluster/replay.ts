// What became of one object since a known moment. The API server keeps its changes for 75 s or more, unless it restarts.
import type { Api } from './api.js';
import { list } from './read.js';
import { pathOf, type Resource } from './resources.js';
import { watchEvents } from './watch-events.js';

/** The past changes come at once, but nothing marks the last of them. */
const REPLAY_SECONDS = 2;

interface Named {
  namespace: string;
  name: string;
}

export interface Change<T> {
  object: T;
  gone: boolean;
}

const byName = ({ name }: Named): Record<string, string> => ({ fieldSelector: `metadata.name=${name}` });

/** The present moment, as a `resourceVersion`. The object's own is that of its last change, and may have expired. */
export async function versionNow<T>(api: Api, resource: Resource<T>, named: Named): Promise<string> {
  return (await list(api, resource, named.namespace, { query: byName(named) })).resourceVersion;
}

/** The first change after `since` that is sought. Nothing if there is none, or if the API server can't tell. */
export async function findChange<T>(
  api: Api,
  resource: Resource<T>,
  named: Named,
  since: string | undefined,
  isSought: (change: Change<T>) => boolean,
): Promise<Change<T> | undefined> {
  if (!since) return undefined;
  const query = { ...byName(named), watch: 'true', resourceVersion: since, timeoutSeconds: `${REPLAY_SECONDS}` };
  const signal = AbortSignal.timeout(3 * REPLAY_SECONDS * 1000);
  try {
    const response = await api.open(pathOf(resource, named.namespace), { query, signal });
    for await (const { type, object } of watchEvents(response)) {
      if (type === 'ERROR') return undefined;
      const change = { object: resource.schema.parse(object), gone: type === 'DELETED' };
      if (isSought(change)) return change;
    }
    return undefined;
  } catch {
    return undefined;
  }
}
