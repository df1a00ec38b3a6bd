porthole:
  mode: sidecar
  agent:
    enabled: false
  image:
    repository: registry.example.com/porthole
  mongodb:
    existingSecret: mongodb
    allowedDatabases: [shop]
  policy:
    existingConfigMap: reports-policy
