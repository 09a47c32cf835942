// The parts of Kubernetes objects that mountmedic reads. Parsing drops everything else, which keeps the watch cache
// small and keeps env values and mount options out of reach. Nothing parsed here is ever written back.
import { z } from 'zod';

const text = z.string().optional();
const strings = z.record(z.string(), z.string()).optional();
const time = z.string().nullish();
const conditions = z
  .array(z.object({ type: z.string(), status: z.string(), reason: text, message: text, lastTransitionTime: time }))
  .optional();

const metadata = z.object({
  name: z.string(),
  namespace: text,
  uid: text,
  resourceVersion: text,
  creationTimestamp: time,
  deletionTimestamp: time,
  deletionGracePeriodSeconds: z.number().optional(),
  labels: strings,
  annotations: strings,
  finalizers: z.array(z.string()).optional(),
  ownerReferences: z
    .array(
      z.object({ apiVersion: text, kind: z.string(), name: z.string(), uid: text, controller: z.boolean().optional() }),
    )
    .optional(),
});

export const objectSchema = z.object({ metadata });

const id = z.number().optional();
const runAs = { runAsUser: id, runAsGroup: id, runAsNonRoot: z.boolean().optional() };

export const containerSchema = z.object({
  name: text,
  securityContext: z.object(runAs).nullish(),
  volumeMounts: z
    .array(z.object({ name: text, readOnly: z.boolean().optional(), subPath: text, subPathExpr: text }))
    .nullish(),
});

const run = z.object({ containerID: text, exitCode: z.number().optional(), startedAt: time, finishedAt: time });

const containerStatuses = z
  .array(
    z.object({
      name: z.string(),
      containerID: text,
      state: z
        .object({
          waiting: z.object({ reason: text, message: text }).optional(),
          running: z.object({ startedAt: time }).optional(),
          terminated: run.optional(),
        })
        .optional(),
      lastState: z.object({ terminated: run.optional() }).optional(),
      restartCount: z.number().optional().catch(undefined),
      user: z
        .object({
          linux: z.object({ uid: id, gid: id, supplementalGroups: z.array(z.number()).optional() }).optional(),
        })
        .optional(),
    }),
  )
  .optional();

export const podSchema = z.object({
  metadata,
  spec: z
    .object({
      nodeName: text,
      tolerations: z.array(z.object({ key: text, operator: text, value: text, effect: text })).optional(),
      securityContext: z
        .object({ ...runAs, fsGroup: id, supplementalGroups: z.array(z.number()).optional() })
        .optional(),
      initContainers: z.array(containerSchema).nullish(),
      containers: z.array(containerSchema).nullish(),
      volumes: z
        .array(
          z.object({
            name: z.string(),
            persistentVolumeClaim: z.object({ claimName: z.string(), readOnly: z.boolean().optional() }).optional(),
            ephemeral: z.object({}).optional(),
            secret: z.object({ secretName: text }).optional(),
          }),
        )
        .optional(),
    })
    .default({}),
  status: z
    .object({
      phase: text,
      reason: text,
      message: text,
      conditions,
      initContainerStatuses: containerStatuses,
      containerStatuses,
      ephemeralContainerStatuses: containerStatuses,
    })
    .default({}),
});

export const sourceSchema = z.object({
  apiGroup: z.string().nullish(),
  kind: z.string(),
  name: z.string(),
  namespace: text,
});

const storage = z.object({ storage: z.coerce.string().optional() }).optional();

export const claimSchema = z.object({
  metadata: metadata.extend({ managedFields: z.array(z.object({ manager: text })).nullish() }),
  spec: z
    .object({
      volumeName: text,
      volumeMode: text,
      storageClassName: text,
      accessModes: z.array(z.string()).optional(),
      dataSource: sourceSchema.optional(),
      dataSourceRef: sourceSchema.optional(),
      resources: z.object({ requests: storage }).optional(),
    })
    .default({}),
  status: z.object({ phase: text, capacity: storage, allocatedResourceStatuses: storage, conditions }).default({}),
});

export const volumeSchema = z.object({
  metadata,
  spec: z
    .object({
      capacity: storage,
      claimRef: z.object({ namespace: text, name: text, uid: text }).optional(),
      persistentVolumeReclaimPolicy: text,
      csi: z.object({ driver: z.string(), volumeHandle: z.string(), volumeAttributes: strings }).optional(),
      flexVolume: z.object({ driver: z.string() }).optional(),
      hostPath: z.object({ path: z.string() }).optional(),
      nfs: z.object({ server: z.string() }).optional(),
      iscsi: z.object({ targetPortal: z.string(), iqn: z.string(), lun: z.number() }).optional(),
      gcePersistentDisk: z.object({ pdName: z.string() }).optional(),
      awsElasticBlockStore: z.object({ volumeID: z.string() }).optional(),
      azureDisk: z.object({ diskURI: z.string() }).optional(),
      cinder: z.object({ volumeID: z.string() }).optional(),
      vsphereVolume: z.object({ volumePath: z.string() }).optional(),
    })
    .default({}),
  status: z.object({ phase: text }).default({}),
});

const attachmentError = z.object({ message: text, time }).optional();

export const attachmentSchema = z.object({
  metadata,
  spec: z.object({ attacher: z.string(), nodeName: z.string(), source: z.object({ persistentVolumeName: text }) }),
  status: z
    .object({
      attached: z.boolean().optional(),
      attachmentMetadata: strings,
      attachError: attachmentError,
      detachError: attachmentError,
    })
    .default({}),
});

export const csiNodeSchema = z.object({
  metadata,
  spec: z
    .object({
      drivers: z
        .array(z.object({ name: z.string(), allocatable: z.object({ count: z.number().optional() }).optional() }))
        .nullish(),
    })
    .default({}),
});

export const nodeSchema = z.object({
  metadata,
  spec: z
    .object({
      unschedulable: z.boolean().optional(),
      taints: z.array(z.object({ key: z.string(), value: text, effect: z.string() })).optional(),
    })
    .default({}),
  status: z.object({ conditions, volumesInUse: z.array(z.string()).optional() }).default({}),
});

export const statefulSetSchema = z.object({
  metadata: metadata.extend({ generation: z.number().optional() }),
  spec: z.object({ replicas: z.number().default(1), ordinals: z.object({ start: z.number().optional() }).optional() }),
});

export const leaseSchema = z.object({
  metadata,
  spec: z.object({ renewTime: time, leaseDurationSeconds: z.number().optional() }).default({}),
});

/** An event of the core API, which also serves those written through events.k8s.io. */
export const eventSchema = z.object({
  metadata,
  involvedObject: z.object({ kind: text, namespace: text, name: text, uid: text }),
  type: text,
  reason: text,
  message: z.string().default(''),
  reportingComponent: text,
  source: z.object({ component: text }).optional(),
  count: z.number().optional(),
  firstTimestamp: time,
  lastTimestamp: time,
  eventTime: time,
  series: z.object({ count: z.number().optional(), lastObservedTime: time }).nullish(),
});

export type KubeObject = z.infer<typeof objectSchema>;
export type Pod = z.infer<typeof podSchema>;
export type Container = z.infer<typeof containerSchema>;
export type ContainerStatus = NonNullable<z.infer<typeof containerStatuses>>[number];
/** A run of a container that has ended. */
export type Run = z.infer<typeof run>;
export type Claim = z.infer<typeof claimSchema>;
export type ClaimSource = z.infer<typeof sourceSchema>;
export type Volume = z.infer<typeof volumeSchema>;
export type Attachment = z.infer<typeof attachmentSchema>;
export type CsiNode = z.infer<typeof csiNodeSchema>;
export type Node = z.infer<typeof nodeSchema>;
export type StatefulSet = z.infer<typeof statefulSetSchema>;
export type Lease = z.infer<typeof leaseSchema>;
export type KubeEvent = z.infer<typeof eventSchema>;
