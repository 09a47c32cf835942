// Rule 6: the intent of a recreation, which is all that it takes to put the pod back.
import { z } from 'zod';
import { claimManifestSchema, podManifestSchema } from '../kubernetes/manifests.js';

/** Every later release must read every earlier version. */
export const savedManifestSchema = z.object({
  version: z.literal(1),
  instance: z.string(),
  /** The pod that is deleted, and its replacement, ready to be created. */
  podUid: z.string(),
  pod: podManifestSchema,
  /** The old pod's resourceVersion when it was checked, which the patch that holds it names. */
  podVersion: z.string().optional(),
  node: z.string().optional(),
  deadlineAt: z.number().optional(),
  /** The volumes whose attachment to the node should go first, and until when that is waited for. */
  detach: z.object({ volumes: z.array(z.string()), until: z.number() }),
  claim: z
    .object({ uid: z.string(), volume: z.string().optional(), approved: z.boolean(), replacement: claimManifestSchema })
    .optional(),
  /** How to know our deletion among the pod's changes: it comes after this version, and has this grace period. */
  deletion: z.object({ since: z.string(), gracePeriodSeconds: z.number() }).optional(),
  /** The rest is added along the way, for what the cluster can't show afterwards. */
  deleted: z.boolean().optional(),
  goneAt: z.number().optional(),
  /** The lease: who may delete the claim or create the pod, and until when. The pod is created after version `since`. */
  turn: z.object({ by: z.string(), until: z.number(), since: z.string().optional() }).optional(),
  created: z.object({ claimKept: z.string().optional(), stillAttached: z.boolean().optional() }).optional(),
});

export type SavedManifest = z.infer<typeof savedManifestSchema>;
