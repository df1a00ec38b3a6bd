{{- if .Values.networkPolicy.enabled }}
{{- $rules := .Values.networkPolicy }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "porthole.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "porthole.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress{{ if $rules.egress }}, Egress{{ end }}]
  {{- /* A rule with no peers admits everyone, so neither rule is ever written with none. */}}
  ingress:
    - ports: [{port: {{ int .Values.ports.mcp }}}]
      from:
        - podSelector:
            matchLabels: {{- include "porthole.testLabels" . | nindent 14 }}
        {{- with $rules.clients }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    {{- with $rules.monitors }}
    - ports: [{port: {{ int $.Values.ports.admin }}}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  {{- with $rules.egress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
