apiVersion: batch/v1
kind: Job
metadata:
  name: reports
spec:
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      initContainers: {{- include "porthole.sidecar" .Subcharts.porthole | nindent 8 }}
      containers:
        - name: agent
          image: registry.example.com/reports:1.0
          env: {{- include "porthole.agentEnv" .Subcharts.porthole | nindent 12 }}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
      volumes: {{- include "porthole.volumes" .Subcharts.porthole | nindent 8 }}
