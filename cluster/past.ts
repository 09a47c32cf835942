// What became of one object since a known moment. etcd keeps each version of the cluster for 5 to 10 min. A watch could
// replay the changes, but only from the API server's memory, which the outage that interrupted us may have emptied.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApiError } from './api-error.js';
import type { Api } from './api.js';
import { list } from './read.js';
import type { Resource } from './resources.js';

const TRIES = 3;
const PAUSE_MS = 1000;

interface Named {
  namespace: string;
  name: string;
}

/** An object, or its absence, at one version of the cluster. */
interface State<T> {
  object: T | undefined;
  version: string;
}

/** By default the present one. The object's own version is that of its last change, and may have expired. */
export async function stateOf<T>(api: Api, resource: Resource<T>, named: Named, at?: bigint): Promise<State<T>> {
  const exactly = at !== undefined && { resourceVersion: `${at}`, resourceVersionMatch: 'Exact' };
  const query = { fieldSelector: `metadata.name=${named.name}`, ...exactly };
  const { items, resourceVersion } = await list(api, resource, named.namespace, { query });
  return { object: items[0], version: resourceVersion };
}

export interface Change<T> {
  before: T | undefined;
  after: T | undefined;
}

/** In versions of the cluster: a tenth of the way so far, and a little more, so that a search takes about a hundred reads at most. */
const stepAfter = (distance: bigint, whole: bigint): bigint => 1n + distance / 10n + whole / 10_000n;

async function search<T>(
  read: (at: bigint) => Promise<T | undefined>,
  [since, now]: [bigint, bigint],
  holds: (object: T | undefined) => boolean,
): Promise<Change<T> | undefined> {
  let [low, before] = [since, await read(since)];
  let [high, after] = [low, before];
  if (holds(before)) return undefined;
  // Forward until it holds.
  while (!holds(after)) {
    if (high >= now) return undefined;
    [low, before] = [high, after];
    const ahead = low + stepAfter(low - since, now - since);
    high = ahead < now ? ahead : now;
    after = await read(high);
  }
  // Then by halves, back to the version that made it so.
  while (high - low > 1n) {
    const middle = (low + high) / 2n;
    const object = await read(middle);
    if (holds(object)) [high, after] = [middle, object];
    else [low, before] = [middle, object];
  }
  return { before, after };
}

/**
 * The first change after version `since` that made something hold. A state that ends again can fall between two steps.
 * Nothing if there is no such change, or if the API server can't tell.
 */
export async function findChange<T>(
  api: Api,
  resource: Resource<T>,
  named: Named,
  since: string,
  holds: (object: T | undefined) => boolean,
): Promise<Change<T> | undefined> {
  const read = async (at: bigint): Promise<T | undefined> => (await stateOf(api, resource, named, at)).object;
  // If not even the present can be read, it is too soon to give up on the past.
  const { version: now } = await stateOf(api, resource, named);
  for (let tries = 1; ; tries++, await sleep(PAUSE_MS)) {
    try {
      return await search(read, [BigInt(since), BigInt(now)], holds);
    } catch (error) {
      if (tries === TRIES || (error instanceof ApiError && error.status === 410)) return undefined;
    }
  }
}
