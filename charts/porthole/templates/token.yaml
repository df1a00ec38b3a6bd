{{- if and (eq .Values.mode "sidecar") (not .Values.auth.sharedToken.existingSecret) }}
{{- $key := .Values.auth.sharedToken.key }}
{{- /* An upgrade keeps the token: running agents hold it in their environment. */}}
{{- $installed := lookup "v1" "Secret" .Release.Namespace (include "porthole.tokenSecret" .) }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "porthole.tokenSecret" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.labels" . | nindent 4 }}
data:
  {{ quote $key }}: {{ dig "data" $key (randAlphaNum 48 | b64enc) $installed | quote }}
{{- end }}
