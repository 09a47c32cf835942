// What the scenarios of a full, failing or unwritable home do and expect.
import { expect } from '@jest/globals';
import {
  checksumsOf,
  type Lab,
  type Scenario,
  type StartStatus,
  waitForValue,
  WRITE_OR_EXIT,
} from '../../lab/index.js';
import { files, type Workload } from '../platforms/workload.js';
import { SIGNING_KEY, startReceiver } from '../receiver.js';
import { install, type Installed, keep, PATIENT, type Placed, stepsOf } from './rig.js';

export const SERVE = `${WRITE_OR_EXIT}; trap "exit 0" TERM; sleep 604800 & wait`;

/** A passing warning opens a run before the exit's, which ends as `started` once the container has. */
const hasEnded = ({ open, outcome, cause }: StartStatus) =>
  !open && (outcome !== 'started' || ['volume-full', 'io-errors', 'not-writable'].includes(cause!));

/** However slow the machine, only a warning or an exit opens a workflow here, and a passing mount error costs no pod. */
export async function installGrowing(
  lab: Promise<Lab>,
  name: string,
  node: string,
  { allow = ['grow'], limits = {} } = {},
) {
  const receiver = await keep(startReceiver());
  const medic = await install(lab, name, {
    ...{ allow, mode: 'pods', nodeWorkers: [node] },
    config: {
      limits: { silence: '5m', tolerate: '5m', nodeWorker: '20s', ...limits },
      notifications: { gather: '1s', interval: '1s' },
    },
    env: { MOUNTMEDIC_NOTIFY_WEBHOOK_URL: receiver.url, MOUNTMEDIC_NOTIFY_SIGNING_KEY: SIGNING_KEY },
  });
  const [xfs, ext4] = await Promise.all(
    (['xfs', 'ext4'] as const).map((fsType) =>
      medic.driver(`${name}-${fsType}`, { fsType, allowVolumeExpansion: true }),
    ),
  );
  /** By default a Kubeflow notebook whose home has no bytes left. */
  const home = (
    title: string,
    on: Scenario,
    { script = SERVE, editPod, ...rest }: Partial<Placed> & { script?: string } = {},
  ) =>
    medic.workload(
      title,
      {
        ...{ platform: 'kubeflow', nodes: [node], fault: 'no-bytes-left', ...rest },
        editPod(spec) {
          spec.containers[0].command = ['sh', '-c', script];
          if (rest.platform === 'jupyterhub') spec.restartPolicy = 'OnFailure';
          editPod?.(spec);
        },
      },
      on,
    );
  const end: Installed['end'] = (start) => medic.statusOf(start, 'end after its exit', hasEnded);
  const reaches: Installed['reaches'] = async (start, step) => {
    await medic.statusOf(start, `reach ${step}`, (it) => step.test(stepsOf(it)) || hasEnded(it));
    return medic.reaches(start, step);
  };
  return { ...medic, receiver, xfs, ext4, home, end, reaches };
}

export const requestOf = async ({ scenario, name }: Workload) =>
  (await scenario.kube.get('PersistentVolumeClaim', name))!.spec!.resources!.requests!.storage;

export const claimPatches = ({ proxy }: Installed, { name }: Workload) =>
  proxy.writes.filter((it) => it.resource === 'persistentvolumeclaims' && it.name === name && it.status === 200);

/** A container that is about to exit is running too. */
export async function expectWorking(workload: Workload) {
  const lasts = (startedAt?: string) => Date.now() - Date.parse(startedAt ?? '') > 8000;
  await workload.pod(({ status }) => lasts(status?.containerStatuses?.[0].state?.running?.startedAt), PATIENT);
  expect(await workload.checksums()).toMatchObject(checksumsOf(files));
}

export async function expectGrownOnce(medic: Installed, workload: Workload) {
  const status = await medic.statusOf(
    workload,
    'end after its exit',
    ({ open, cause }) => !open && cause === 'volume-full',
  );
  expect(`${status.outcome} by ${status.rung}\n${stepsOf(status)}`).toMatch(
    /^repaired by grow\n[^]*grow: raised claim \S+ from 320Mi to 400Mi/,
  );
  await expectWorking(workload);
  expect([await requestOf(workload), claimPatches(medic, workload).length]).toEqual(['400Mi', 1]);
  return status;
}

export async function expectEvent({ scenario, first }: Workload, words: RegExp) {
  const ours = async () =>
    (await scenario.events(first.metadata.name)).flatMap((it) =>
      it.reportingComponent === 'mountmedic' ? it.message! : [],
    );
  await waitForValue(`an Event like ${words}`, ours, (messages) => messages.some((it) => words.test(it)), PATIENT);
}
