// A lease in the saved manifest. Without it, one replica's slow request could create a pod again after another had put
// it back and its user had deleted it, or delete a claim on which another had put the pod back.
import { randomUUID } from 'node:crypto';
import type { StoredManifest } from './saved-pod.js';
import { abortAt } from '../../abort-at.js';
import type { ClusterAccess } from '../../dependencies.js';

const LEASE_MS = 20_000;
const THIS_PROCESS = randomUUID();

export function isLeasedToOther({ saved: { turn, created } }: StoredManifest): boolean {
  if (!turn || created || turn.by === THIS_PROCESS) return false;
  const left = turn.until - Date.now();
  // A clock that is far ahead must not keep the pod away.
  return left > 0 && left < 2 * LEASE_MS;
}

/** It fails with 404 or 409 if anyone has taken the lease, or finished, since the manifest was read. */
export const takeLease = ({ saved }: ClusterAccess, stored: StoredManifest, since?: string): Promise<StoredManifest> =>
  saved.update(stored, { turn: { by: THIS_PROCESS, until: Date.now() + LEASE_MS, since } });

/** After a refusal nothing is on its way, and another replica's activity must get to see that refusal too. */
export const giveUpLease = ({ saved }: ClusterAccess, stored: StoredManifest): Promise<unknown> =>
  saved.update(stored, { turn: { by: THIS_PROCESS, until: 0 } }).catch(() => undefined);

export function leaseSignal({ saved: { turn } }: StoredManifest, deadlineAt = Infinity): AbortSignal {
  return abortAt(Math.min(turn?.until ?? 0, deadlineAt));
}
