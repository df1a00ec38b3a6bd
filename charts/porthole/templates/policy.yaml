{{- if .Values.policy.content }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "porthole.policyConfigMap" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.labels" . | nindent 4 }}
data:
  {{ quote .Values.policy.key }}: {{ quote .Values.policy.content }}
{{- end }}
