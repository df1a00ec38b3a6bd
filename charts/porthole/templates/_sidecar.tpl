{{/*
For a pod of your own chart. Pass each template .Subcharts.porthole:

  initContainers: {{- include "porthole.sidecar" .Subcharts.porthole | nindent 8 }}
  volumes: {{- include "porthole.volumes" .Subcharts.porthole | nindent 8 }}
  env: {{- include "porthole.agentEnv" .Subcharts.porthole | nindent 12 }}
*/}}

{{/* An item for initContainers. A native sidecar starts before the agent and stops after it. */}}
{{- define "porthole.sidecar" -}}
{{- if ne .Values.mode "sidecar" }}{{ fail "The porthole.sidecar template needs mode: sidecar" }}{{ end -}}
- restartPolicy: Always
  {{- include "porthole.container" . | nindent 2 }}
{{- end }}

{{/* Items for the agent's env: all that the agent is given. */}}
{{- define "porthole.agentEnv" -}}
- name: PORTHOLE_URL
  value: {{ include "porthole.url" . }}
- name: PORTHOLE_TOKEN
  valueFrom:
    secretKeyRef:
      name: {{ include "porthole.tokenSecret" . | quote }}
      key: {{ quote .Values.auth.sharedToken.key }}
{{- end }}

{{/* Porthole's variables come first, so that the agent's own can refer to $(PORTHOLE_URL). */}}
{{- define "porthole.agent" -}}
{{- $container := .Values.agent.container -}}
{{ omit $container "env" | toYaml }}
env:
  {{- include "porthole.agentEnv" . | nindent 2 }}
  {{- with $container.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}
