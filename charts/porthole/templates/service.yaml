{{- if eq .Values.mode "gateway" }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "porthole.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.labels" . | nindent 4 }}
  {{- with .Values.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector: {{- include "porthole.selectorLabels" . | nindent 4 }}
  ports:
    - name: mcp
      port: {{ int .Values.service.port }}
      targetPort: mcp
      appProtocol: http{{ if .Values.tls.existingSecret }}s{{ end }}
{{- end }}
