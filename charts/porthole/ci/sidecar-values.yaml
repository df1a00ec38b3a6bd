# One Porthole in each pod of an agent, scoped to one tenant. It needs one Secret:
#   kubectl create secret generic mongodb --from-file=uri
mode: sidecar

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
  sharedToken:
    claims: '{"sub": "support-agent", "org": "acme"}'

replicaCount: 1

agent:
  container:
    image: registry.example.com/support-agent:1.0
    securityContext:
      runAsUser: 1000
    env:
      - name: MCP_SERVER_URL
        value: $(PORTHOLE_URL)
