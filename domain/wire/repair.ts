// What the workflow and the cluster worker say to each other about a repair. These values are stored in histories.
import type { CauseId } from '../causes/table.js';
import type { DeviceLook } from './device.js';
import type { Measurement } from './mount.js';
import type { Repair } from '../repairs/table.js';

/** Hints only: the activity checks each of them against the live API. */
export interface RepairRequest {
  instance: string;
  rung: Repair;
  podUid: string;
  cause: CauseId;
  looks: DeviceLook[];
  measurements?: Measurement[];
  /** The request that an operator has approved. */
  approved?: ApprovalRequest;
  /** The start's last request about a node, answered or not. */
  asked?: ApprovalRequest;
  /** What to tell people, should it come to a request. */
  terms?: ApprovalTerms;
}

export interface ApprovalTerms {
  /** ISO 8601, or null while a pause has stopped the clock. */
  expiresAt: string | null;
  /** Completes "After `reject`, …". */
  otherwise: string;
  /** Completes "With no answer, …", if the whole start ends at `expiresAt`. If not, silence counts as `reject`. */
  lapse?: string;
}

/** The same for every attempt at one repair. */
export const repairId = ({ podUid, rung }: Pick<RepairRequest, 'podUid' | 'rung'>): string => `${podUid}/${rung}`;

/** It is about a claim or a node. */
export interface ApprovalRequest {
  /** Its name. With `#empty`, if this replaces an approved request to restore it: no release's workflow asks for a round. */
  claim?: string;
  claimUid?: string;
  /** The claim's source is gone, so the new one would hold nothing. */
  empty?: boolean;
  node?: string;
  /** Names the node's unbroken silence. Any sign of life changes it. */
  basis?: string;
  /** The pods and attachments that people were told of, by UID and by name. */
  covers?: string[];
  /** From 2 on: it replaces a request about the same node that no longer holds. */
  round?: number;
  message: string;
  /** Once the claim has been recreated, the sentence that says what the workspace has lost. */
  loss?: string;
}

/** What the payload of `approve` must be. A late or repeated answer to an earlier round must not pass for this one's. */
export const nameToApprove = ({ node, claim, round }: Omit<ApprovalRequest, 'message'>): string | undefined =>
  round ? `${node}#${round}` : (node ?? claim);

export type Denial =
  /** The rung can't be used. */
  | { answer: 'refused'; reason: string }
  /** Not now. Ask again after the next failed retry, at `retryAt` (for a permit), or when something has changed. */
  | { answer: 'later'; reason: string; until: 'failed-retry' | 'change' }
  | { answer: 'later'; reason: string; until: 'permit'; retryAt: number }
  | { answer: 'needs-approval'; request: ApprovalRequest };

export const afterRetry = (reason: string): Denial => ({ answer: 'later', until: 'failed-retry', reason });
export const refused = (reason: string): Denial => ({ answer: 'refused', reason });
export const changed = (reason: string): Denial => ({ answer: 'later', until: 'change', reason });

export type BeginResult = Denial | { answer: 'done' };

export interface FinishRequest extends Pick<RepairRequest, 'instance' | 'rung' | 'podUid'> {
  /** Given the obstacle that its caller knows of, the activity returns as soon as that changes. */
  known?: Obstruction;
}

/** What keeps a repair from being finished, as a sentence, or `null` if nothing does. */
export interface Obstruction {
  obstacle: string | null;
}

/** How a repair has ended. It brings its own words, so that the workflow needs to know no repair. */
export interface RepairResult {
  /** `untouched`: it never took effect. `ended`: the start ended first. `nothing-saved`: no intent is recorded. */
  state: 'done' | 'untouched' | 'ended' | 'nothing-saved';
  /** It was undone only because its worker stopped or lost the API server, so the rung is still to come. */
  interrupted?: boolean;
  /** What it came to: a new claim that had to be given up is only a new pod. */
  rung: Repair;
  /** For the timeline. Of `fail`, the message that the user got. */
  did: string;
  /** Completes "The workspace started after …". */
  after: string;
  /** The pod that was stuck is still the start's pod. */
  samePod?: boolean;
  /** Volumes that were set to `Retain` and will stay so. */
  retained: string[];
}
