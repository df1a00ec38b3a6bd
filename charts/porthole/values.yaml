# gateway: a Deployment and a Service that many agents share.
# sidecar: one Porthole in each pod of your agent, on loopback.
mode: gateway

nameOverride: ""
fullnameOverride: ""

image:
  # Required. Build the Dockerfile and push it to your registry.
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
  # "sha256:..."; takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

mongodb:
  # Required. The Secret that holds the connection string. A new login applies without a restart.
  existingSecret: ""
  uriKey: uri
  # Required.
  allowedDatabases: []
  # A Secret to mount at /etc/porthole/mongodb-tls, for the files that the connection string names.
  # Renewals apply without a restart.
  tlsSecret: ""

# Required: content or existingConfigMap. Changes apply without a restart.
policy:
  # The file as text (--set-file policy.content=policy.json). It is never a YAML map, because Helm drops nulls and
  # rounds large integers, and either would change a scope.
  content: ""
  existingConfigMap: ""
  key: policy.json

# A gateway needs at least one of sharedToken, namedTokens and oauth. A sidecar uses sharedToken alone.
auth:
  sharedToken:
    # A sidecar makes a random token when this is empty.
    existingSecret: ""
    key: token
    # The claims of whoever holds the token, as JSON text: '{"org": "acme"}'.
    claims: ""
  # The file of entries that `porthole token` prints. Changes apply without a restart.
  namedTokens:
    existingSecret: ""
    key: tokens.json
  oauth:
    issuer: ""
    audience: ""
    # Found through the issuer's discovery document when empty.
    jwksUrl: ""
    # Accept this cluster's service-account tokens: fetch the keys from its API server.
    kubernetes: false
    # A ConfigMap whose ca.crt signed the issuer's certificate.
    caConfigMap: ""
    # The URL that clients use for /mcp. The Ingress's when empty.
    resourceUrl: ""

# Further settings by name, such as MCP_MAX_PAGE_SIZE: 100 or MCP_RATE_LIMIT_PER_MINUTE: 600.
settings: {}

ports:
  mcp: 3000
  # Probes and metrics.
  admin: 9464

# The Porthole container, in both modes.
resources:
  requests:
    cpu: 100m
    memory: 128Mi
  limits:
    memory: 384Mi
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
  seccompProfile:
    type: RuntimeDefault
probes:
  startup:
    periodSeconds: 1
    timeoutSeconds: 2
    failureThreshold: 60
  liveness:
    periodSeconds: 10
    timeoutSeconds: 5
    failureThreshold: 3
  # Fails while MongoDB is unreachable. null removes it, so that an agent's pod stays ready through an outage.
  readiness:
    periodSeconds: 5
    timeoutSeconds: 3
    failureThreshold: 3
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# The pod, in both modes.
replicaCount: 2
podAnnotations: {}
podLabels: {}
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
serviceAccountName: ""
# An agent whose service account can read Secrets can read the connection string.
automountServiceAccountToken: false
terminationGracePeriodSeconds: 30
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []

# Sidecar mode only.
agent:
  # false leaves the Deployment to your own chart, which includes the "porthole.sidecar" template.
  enabled: true
  # Your agent's container, as in a pod spec. image is required. It also gets PORTHOLE_URL and PORTHOLE_TOKEN.
  container:
    name: agent
    securityContext:
      allowPrivilegeEscalation: false
      readOnlyRootFilesystem: true
      capabilities:
        drop: [ALL]
  volumes: []

# The rest, but for test, is for gateway mode only.
service:
  type: ClusterIP
  port: 3000
  annotations: {}
clusterDomain: cluster.local
# Names that clients use besides the Service's, the Ingress's and localhost. Any other Host header is refused.
extraAllowedHosts: []
# Seconds for which a stopping pod still takes calls, while the cluster stops routing to it.
shutdownDelaySeconds: 5

tls:
  # A kubernetes.io/tls Secret. With it, /mcp speaks HTTPS. Renewals apply without a restart.
  existingSecret: ""

ingress:
  enabled: false
  className: ""
  annotations: {}
  host: ""
  # Empty uses the controller's default certificate. The Ingress always asks for TLS, since calls carry tokens.
  tlsSecret: ""

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 10
  # Average use for each pod. An idle pod requests little, so a share of the request would scale out too early.
  targetCpu: 500m

podDisruptionBudget:
  enabled: false
  maxUnavailable: 1

networkPolicy:
  enabled: false
  # Peers that may call /mcp. The default is every pod of the namespace.
  clients:
    - podSelector: {}
  # Peers that may read /metrics.
  monitors: []
  # Egress rules for MongoDB and the issuer; DNS is added. Empty leaves egress open.
  egress: []

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

test:
  # `helm test` needs sh and curl.
  image: curlimages/curl:8.11.1
