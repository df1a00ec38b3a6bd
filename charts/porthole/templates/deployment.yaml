{{- if or (eq .Values.mode "gateway") .Values.agent.enabled }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "porthole.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ int .Values.replicaCount }}
  {{- end }}
  selector:
    matchLabels: {{- include "porthole.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "porthole.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      {{- include "porthole.podSettings" . | nindent 6 }}
      terminationGracePeriodSeconds: {{ int .Values.terminationGracePeriodSeconds }}
      {{- with .Values.affinity }}
      affinity: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.topologySpreadConstraints }}
      topologySpreadConstraints: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- if eq .Values.mode "sidecar" }}
      initContainers: {{- include "porthole.sidecar" . | nindent 8 }}
      containers:
        - {{ include "porthole.agent" . | indent 10 | trim }}
      {{- else }}
      containers:
        - {{ include "porthole.container" . | indent 10 | trim }}
          {{- with int .Values.shutdownDelaySeconds }}
          lifecycle:
            preStop:
              sleep:
                seconds: {{ . }}
          {{- end }}
      {{- end }}
      volumes:
        {{- include "porthole.volumes" . | nindent 8 }}
        {{- with .Values.agent.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
