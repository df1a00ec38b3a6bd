{{/* Each folder under /etc/porthole, with the sources of its projected volume. */}}
{{- define "porthole.folders" -}}
{{- $auth := .Values.auth -}}
mongodb:
  - secret:
      name: {{ quote .Values.mongodb.existingSecret }}
      items: [{key: {{ quote .Values.mongodb.uriKey }}, path: uri}]
policy:
  - configMap:
      name: {{ include "porthole.policyConfigMap" . | quote }}
      items: [{key: {{ quote .Values.policy.key }}, path: policy.json}]
{{- with .Values.mongodb.tlsSecret }}
mongodb-tls:
  - secret:
      name: {{ quote . }}
{{- end }}
{{- with include "porthole.tokenSecret" . }}
shared-token:
  - secret:
      name: {{ quote . }}
      items: [{key: {{ quote $auth.sharedToken.key }}, path: token}]
{{- end }}
{{- with $auth.namedTokens.existingSecret }}
named-tokens:
  - secret:
      name: {{ quote . }}
      items: [{key: {{ quote $auth.namedTokens.key }}, path: tokens.json}]
{{- end }}
{{- with .Values.tls.existingSecret }}
tls:
  - secret:
      name: {{ quote . }}
{{- end }}
{{- if or $auth.oauth.kubernetes $auth.oauth.caConfigMap }}
issuer:
  - configMap:
      name: {{ $auth.oauth.caConfigMap | default "kube-root-ca.crt" | quote }}
      items: [{key: ca.crt, path: ca.crt}]
  {{- if $auth.oauth.kubernetes }}
  - serviceAccountToken:
      path: token
  {{- end }}
{{- end }}
{{- end }}

{{/* Items for a pod's volumes. */}}
{{- define "porthole.volumes" -}}
- name: porthole-tmp
  emptyDir:
    sizeLimit: 64Mi
{{- range $folder, $sources := include "porthole.folders" . | fromYaml }}
- name: porthole-{{ $folder }}
  projected:
    sources: {{- toYaml $sources | nindent 6 }}
{{- end }}
{{- with .Values.extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end }}
