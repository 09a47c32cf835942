// The client library's informer stops for good after any error but a 410, so the list-and-watch loop is our own.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { KubeObject } from '../domain/kubernetes/objects.js';
import { ApiError } from './api-error.js';
import type { Api } from './api.js';
import { list } from './read.js';
import { pathOf, type Resource } from './resources.js';
import type { Store } from './store.js';

const WATCH_SECONDS = 300;
const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;
/** A resumed watch begins with what was missed, or with word that its version has expired. */
const CATCH_UP_MS = 1000;
/** etcd keeps old versions no longer, and after such an outage it may be one that was restored from a backup. */
const RESUME_WITHIN_MS = 300_000;
/** A page this small is garbage before the heap grows for it. */
const PAGE = '100';

const lineSchema = z.object({
  type: z.string(),
  object: z.looseObject({
    code: z.number().optional(),
    metadata: z.looseObject({ resourceVersion: z.string().optional() }).optional(),
  }),
});

export interface Reflection<T extends KubeObject> {
  api: Api;
  resource: Resource<T>;
  store: Store<T>;
  namespace?: string;
  query?: Record<string, string>;
  signal: AbortSignal;
  /** Told when the store is current again, and of each error that leaves it behind. */
  health(error?: unknown): void;
}

interface Position {
  /** The store holds everything up to this version. Without one, it takes a list. */
  version?: string;
  /** When an error left the store behind, if it has not caught up since. */
  behindSince?: number;
  pause: number;
}

/** Whether the same watch may work next time. A 500 or a 504 can be about its version, and a bad object would come again. */
const isPassing = (error: unknown): boolean =>
  error instanceof ApiError ? ![400, 410, 422, 500, 504].includes(error.status) : !(error instanceof z.ZodError);

/** Follows one watch to its end, moving the position along. */
async function watch<T extends KubeObject>(reflection: Reflection<T>, at: Position, resumed: boolean): Promise<void> {
  const { api, resource, store, namespace, signal } = reflection;
  const timeoutSeconds = Math.round(WATCH_SECONDS * (1 + Math.random()));
  const query = {
    watch: 'true',
    allowWatchBookmarks: 'true',
    resourceVersion: at.version,
    timeoutSeconds: `${timeoutSeconds}`,
  };
  const response = await api.open(pathOf(resource, namespace), { query: { ...reflection.query, ...query }, signal });
  // A connection that dies silently would otherwise leave the store stale for good.
  response.socket.setKeepAlive(true, 15_000);
  response.setTimeout((timeoutSeconds + 10) * 1000, () => response.destroy(new Error('the watch went silent')));
  function caughtUp(): void {
    at.behindSince = undefined;
    reflection.health();
  }
  if (!resumed) caughtUp();
  const lasting = setTimeout(() => {
    at.pause = SHORTEST_PAUSE_MS;
    if (resumed) caughtUp();
  }, CATCH_UP_MS);
  try {
    for await (const line of createInterface({ input: response })) {
      const { type, object } = lineSchema.parse(JSON.parse(line));
      if (type === 'ERROR') {
        if (object.code === 410) return void (at.version = undefined);
        throw new ApiError(`WATCH ${resource.plural}`, object.code ?? 500, JSON.stringify(object));
      }
      if (type === 'DELETED') store.remove(resource.schema.parse(object));
      else if (type !== 'BOOKMARK') store.put(resource.schema.parse(object));
      at.version = object.metadata?.resourceVersion ?? at.version;
    }
  } finally {
    clearTimeout(lasting);
    response.destroy();
  }
}

/** Keeps a store current until the signal aborts. */
export async function reflect<T extends KubeObject>(reflection: Reflection<T>): Promise<void> {
  const { api, resource, store, namespace, query, signal } = reflection;
  const at: Position = { pause: SHORTEST_PAUSE_MS };
  while (!signal.aborted) {
    try {
      if (Date.now() - (at.behindSince ?? Infinity) > RESUME_WITHIN_MS) at.version = undefined;
      const resumed = at.version !== undefined && at.behindSince !== undefined;
      if (at.version === undefined) {
        const { items, resourceVersion } = await list(
          api,
          resource,
          namespace,
          { query: { ...query, limit: PAGE } },
          (it) => store.sift(it),
        );
        store.replace(items, namespace);
        at.version = resourceVersion;
      }
      await watch(reflection, at, resumed);
      at.pause = SHORTEST_PAUSE_MS;
    } catch (error) {
      if (signal.aborted) return;
      if (!isPassing(error)) at.version = undefined;
      at.behindSince ??= Date.now();
      // A parse error quotes the text that it failed on, which may be half a pod.
      reflection.health(error instanceof SyntaxError ? new Error('the answer was cut short') : error);
      const asked = (error instanceof ApiError && error.retryAfterMs) || 0;
      at.pause = Math.max(Math.min(at.pause * 2, LONGEST_PAUSE_MS), asked);
    }
    await sleep(at.pause, undefined, { signal }).catch(() => undefined);
  }
}
