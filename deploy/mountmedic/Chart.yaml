apiVersion: v2
name: mountmedic
description: Rescues cloud workspaces whose pod is stuck on its volume
type: application
version: 0.3.0
appVersion: 0.3.0
