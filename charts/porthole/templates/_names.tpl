{{- define "porthole.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Leaves room for the longest suffix within a DNS label's 63 characters. */}}
{{- define "porthole.fullname" -}}
{{- $name := include "porthole.name" . }}
{{- $joined := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- .Values.fullnameOverride | default $joined | replace "." "-" | trunc 56 | trimSuffix "-" }}
{{- end }}

{{- define "porthole.releaseLabels" -}}
app.kubernetes.io/name: {{ include "porthole.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "porthole.selectorLabels" -}}
{{ include "porthole.releaseLabels" . }}
app.kubernetes.io/component: {{ .Values.mode }}
{{- end }}

{{/* Another component, so that the Service never routes to the test pod. */}}
{{- define "porthole.testLabels" -}}
{{ include "porthole.releaseLabels" . }}
app.kubernetes.io/component: test
{{- end }}

{{- define "porthole.labels" -}}
{{ include "porthole.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{- define "porthole.image" -}}
{{- $image := .Values.image }}
{{- if $image.digest }}{{ $image.repository }}@{{ $image.digest }}
{{- else }}{{ $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{- define "porthole.policyConfigMap" -}}
{{ .Values.policy.existingConfigMap | default (printf "%s-policy" (include "porthole.fullname" .)) }}
{{- end }}

{{/* Empty for a gateway that has no shared token. */}}
{{- define "porthole.tokenSecret" -}}
{{- if .Values.auth.sharedToken.existingSecret }}{{ .Values.auth.sharedToken.existingSecret }}
{{- else if eq .Values.mode "sidecar" }}{{ include "porthole.fullname" . }}-token
{{- end }}
{{- end }}

{{- define "porthole.url" -}}
{{- if eq .Values.mode "sidecar" -}}
http://127.0.0.1:{{ int .Values.ports.mcp }}/mcp
{{- else -}}
http{{ if .Values.tls.existingSecret }}s{{ end }}://{{ include "porthole.fullname" . }}.{{ .Release.Namespace }}.svc:{{ int .Values.service.port }}/mcp
{{- end }}
{{- end }}

{{/* Loopback names are for `kubectl port-forward`. */}}
{{- define "porthole.allowedHosts" -}}
{{- $service := include "porthole.fullname" . }}
{{- $qualified := printf "%s.%s" $service .Release.Namespace }}
{{- $hosts := list $service $qualified (printf "%s.svc" $qualified) (printf "%s.svc.%s" $qualified .Values.clusterDomain) "localhost" "127.0.0.1" }}
{{- if .Values.ingress.enabled }}{{ $hosts = append $hosts .Values.ingress.host }}{{ end }}
{{- concat $hosts .Values.extraAllowedHosts | uniq | join "," }}
{{- end }}
