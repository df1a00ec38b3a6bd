apiVersion: v2
name: porthole
description: Read-only, policy-bound access to MongoDB for AI agents, as a sidecar or a gateway
type: application
version: 0.1.0
appVersion: 0.1.0
# Native sidecars and the preStop sleep are both on by default from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [mcp, mongodb, sidecar, gateway]
