{{- $sidecar := eq .Values.mode "sidecar" }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ include "porthole.fullname" . }}-test
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "porthole.testLabels" . | nindent 4 }}
  annotations:
    helm.sh/hook: test
    helm.sh/hook-delete-policy: before-hook-creation
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 240
  {{- include "porthole.podSettings" . | nindent 2 }}
  {{- if $sidecar }}
  # Nothing outside a pod can reach its sidecar, so the test runs one of its own.
  initContainers: {{- include "porthole.sidecar" . | nindent 4 }}
  volumes: {{- include "porthole.volumes" . | nindent 4 }}
  {{- end }}
  containers:
    - name: client
      image: {{ quote .Values.test.image }}
      securityContext: {{- toYaml .Values.securityContext | nindent 8 }}
      resources:
        requests: {cpu: 10m, memory: 16Mi}
        limits: {memory: 32Mi}
      env:
        {{- if include "porthole.tokenSecret" . }}
        {{- include "porthole.agentEnv" . | nindent 8 }}
        {{- else }}
        - name: PORTHOLE_URL
          value: {{ include "porthole.url" . }}
        {{- end }}
      command:
        - sh
        - -ec
        - |
          list_tools() {
            {{- /* The certificate need not name the Service, so no token is sent over TLS. */}}
            curl -sS {{ if .Values.tls.existingSecret }}--insecure {{ end }}--max-time 10 --retry 10 --retry-delay 1 --retry-connrefused "$@" \
              -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' \
              -d '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' "$PORTHOLE_URL"
          }
          {{- if $sidecar }}
          curl -fsS -o /dev/null --retry 30 --retry-delay 1 http://127.0.0.1:{{ int .Values.ports.admin }}/readyz
          {{- end }}
          {{- /* The Service routes only to ready pods, so any answer shows that MongoDB is reachable. */}}
          list_tools -o /dev/null -w '%{http_code}\n' | grep -x 401
          echo "Porthole is ready, and refuses a call without a token."
          {{- if and (include "porthole.tokenSecret" .) (not .Values.tls.existingSecret) }}
          echo "Authorization: Bearer $PORTHOLE_TOKEN" | list_tools -f -H @- | grep -q '"describe"'
          echo "Porthole lists its tools for the shared token."
          {{- end }}
