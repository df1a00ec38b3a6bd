# A shared gateway where each token sees its own tenant. It needs two Secrets:
#   kubectl create secret generic mongodb --from-file=uri
#   kubectl create secret generic porthole-tokens --from-file=tokens.json
mode: gateway

image:
  repository: registry.example.com/porthole

mongodb:
  existingSecret: mongodb
  allowedDatabases: [shop]

policy:
  content: |
    {
      "version": 1,
      "databases": {
        "shop": {
          "collections": {
            "orders": {
              "allowedFields": ["number", "status", "total"],
              "filterableFields": ["number", "status"],
              "sortableFields": ["number"],
              "requiredFilter": {"tenant": {"$claim": "org"}}
            }
          }
        }
      }
    }

auth:
  namedTokens:
    existingSecret: porthole-tokens

settings:
  MCP_RATE_LIMIT_PER_MINUTE: 600
  MCP_ROW_LIMIT_PER_HOUR: 1000000

ingress:
  enabled: true
  host: porthole.example.com
  tlsSecret: porthole-example-com

autoscaling:
  enabled: true

podDisruptionBudget:
  enabled: true

networkPolicy:
  enabled: true
  clients:
    - podSelector: {}
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: ingress
  monitors:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  egress:
    - ports:
        - port: 27017
