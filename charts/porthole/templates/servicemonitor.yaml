{{- if .Values.serviceMonitor.enabled }}
{{- /* The admin port takes no token, so it stays off the Service that may be a load balancer. */}}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "porthole.fullname" . }}-admin
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # A pod that has lost MongoDB is the one whose metrics matter.
  publishNotReadyAddresses: true
  selector: {{- include "porthole.selectorLabels" . | nindent 4 }}
  ports:
    - name: admin
      port: {{ int .Values.ports.admin }}
      targetPort: porthole-admin
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "porthole.fullname" . }}
  namespace: {{ quote .Release.Namespace }}
  labels: {{- merge (include "porthole.labels" . | fromYaml) .Values.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "porthole.selectorLabels" . | nindent 6 }}
  endpoints:
    - port: admin
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
{{- end }}
