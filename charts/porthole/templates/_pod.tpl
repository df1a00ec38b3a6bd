{{/* What the Deployment's pods and the test pod have in common. */}}
{{- define "porthole.podSettings" -}}
automountServiceAccountToken: {{ .Values.automountServiceAccountToken }}
{{- /* A Service named mcp-http would otherwise set MCP_HTTP_PORT. */}}
enableServiceLinks: false
{{- with .Values.podSecurityContext }}
securityContext: {{- toYaml . | nindent 2 }}
{{- end }}
{{- range $key, $value := pick .Values "serviceAccountName" "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
{{- with $value }}
{{ $key }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
