// The kind and the labels by which each platform's workspace is known. Gitpod's are in gitpod/.
import type { WorkloadOptions } from './workload.js';

export type Shape = (name: string) => Pick<WorkloadOptions, 'kind' | 'labels'>;

export const SHAPES = {
  jupyterhub: (name) => ({
    kind: 'Pod',
    labels: { component: 'singleuser-server', chart: 'jupyterhub-4.2.0', 'hub.jupyter.org/username': name },
  }),
  coder: (name) => ({ kind: 'Deployment', labels: { 'com.coder.workspace.id': name } }),
  devworkspace: (name) => ({ kind: 'Deployment', labels: { 'controller.devfile.io/devworkspace_id': name } }),
  kubeflow: (name) => ({ kind: 'StatefulSet', labels: { statefulset: name, 'notebook-name': name } }),
} satisfies Record<string, Shape>;
