{{/* The Porthole container, less what differs between the modes. */}}
{{- define "porthole.container" -}}
name: porthole
image: {{ include "porthole.image" . | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
env:
  {{- range $name, $value := include "porthole.settings" . | fromYaml }}
  - name: {{ $name }}
    {{- /* The kubelet expands $(NAME) and $$ in a value. */}}
    value: {{ $value | replace "$" "$$" | toJson }}
  {{- end }}
  {{- with .Values.extraEnv }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
ports:
  {{- if eq .Values.mode "gateway" }}
  - name: mcp
    containerPort: {{ int .Values.ports.mcp }}
  {{- end }}
  - name: porthole-admin
    containerPort: {{ int .Values.ports.admin }}
{{- range $probe, $path := dict "startup" "/livez" "liveness" "/livez" "readiness" "/readyz" }}
{{- with get $.Values.probes $probe }}
{{ $probe }}Probe:
  httpGet:
    path: {{ $path }}
    port: porthole-admin
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
resources: {{- toYaml .Values.resources | nindent 2 }}
securityContext: {{- toYaml .Values.securityContext | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
volumeMounts:
  - name: porthole-tmp
    mountPath: /tmp
  {{- /* Whole folders: the kubelet never updates a subPath mount. */}}
  {{- range $folder, $_ := include "porthole.folders" . | fromYaml }}
  - name: porthole-{{ $folder }}
    mountPath: /etc/porthole/{{ $folder }}
    readOnly: true
  {{- end }}
  {{- with .Values.extraVolumeMounts }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{/* The container's environment, as a map of strings. Secrets appear only as paths. */}}
{{- define "porthole.settings" -}}
{{- $auth := .Values.auth -}}
MONGODB_URI_FILE: /etc/porthole/mongodb/uri
MONGODB_ALLOWED_DATABASES: {{ join "," .Values.mongodb.allowedDatabases | toJson }}
MCP_CONFIG_PATH: /etc/porthole/policy/policy.json
MCP_TRANSPORT: http
MCP_HTTP_PORT: "{{ int .Values.ports.mcp }}"
MCP_ADMIN_HOST: 0.0.0.0
MCP_ADMIN_PORT: "{{ int .Values.ports.admin }}"
{{- if eq .Values.mode "sidecar" }}
MCP_HTTP_HOST: 127.0.0.1
{{- else }}
MCP_HTTP_HOST: 0.0.0.0
MCP_HTTP_ALLOWED_HOSTS: {{ include "porthole.allowedHosts" . | toJson }}
{{- end }}
{{- if .Values.tls.existingSecret }}
MCP_HTTP_TLS_CERT_PATH: /etc/porthole/tls/tls.crt
MCP_HTTP_TLS_KEY_PATH: /etc/porthole/tls/tls.key
{{- end }}
{{- if include "porthole.tokenSecret" . }}
MCP_HTTP_AUTH_TOKEN_FILE: /etc/porthole/shared-token/token
{{- end }}
{{- with $auth.sharedToken.claims }}
MCP_CALLER_CLAIMS: {{ toJson . }}
{{- end }}
{{- if $auth.namedTokens.existingSecret }}
MCP_AUTH_TOKENS_PATH: /etc/porthole/named-tokens/tokens.json
{{- end }}
{{- if $auth.oauth.issuer }}
{{ include "porthole.oauthSettings" . }}
{{- end }}
{{- range $name, $value := .Values.settings }}
{{- /* toString would write 1048576 as 1.048576e+06. */}}
{{ $name }}: {{ kindIs "string" $value | ternary $value (toJson $value) | toJson }}
{{- end }}
{{- end }}

{{- define "porthole.oauthSettings" -}}
{{- $oauth := .Values.auth.oauth -}}
MCP_AUTH_ISSUER: {{ toJson $oauth.issuer }}
MCP_AUTH_AUDIENCE: {{ toJson $oauth.audience }}
{{- if $oauth.jwksUrl }}
MCP_AUTH_JWKS_URL: {{ toJson $oauth.jwksUrl }}
{{- else if $oauth.kubernetes }}
MCP_AUTH_JWKS_URL: https://kubernetes.default.svc/openid/v1/jwks
{{- end }}
{{- if $oauth.kubernetes }}
MCP_AUTH_JWKS_TOKEN_PATH: /etc/porthole/issuer/token
{{- end }}
{{- if or $oauth.kubernetes $oauth.caConfigMap }}
MCP_AUTH_CA_PATH: /etc/porthole/issuer/ca.crt
{{- end }}
{{- if $oauth.resourceUrl }}
MCP_AUTH_RESOURCE_URL: {{ toJson $oauth.resourceUrl }}
{{- else if .Values.ingress.enabled }}
MCP_AUTH_RESOURCE_URL: https://{{ .Values.ingress.host }}/mcp
{{- end }}
{{- end }}
