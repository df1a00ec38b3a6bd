{{- /* What is missing or contradictory. values.schema.json checks names and types. */}}
{{- $v := .Values }}
{{- $oauth := $v.auth.oauth }}
{{- $mistakes := dict
  "image.repository is required: build the Dockerfile and push it to your registry" (not $v.image.repository)
  "mongodb.existingSecret is required: the Secret that holds the connection string" (not $v.mongodb.existingSecret)
  "mongodb.allowedDatabases is required" (not $v.mongodb.allowedDatabases)
  "set exactly one of policy.content and policy.existingConfigMap" (eq (empty $v.policy.content) (empty $v.policy.existingConfigMap))
  "ports.mcp and ports.admin must differ" (eq (int $v.ports.mcp) (int $v.ports.admin))
}}
{{- if eq $v.mode "gateway" }}
  {{- $mistakes = merge $mistakes (dict
    "a gateway needs auth.sharedToken.existingSecret, auth.namedTokens.existingSecret or auth.oauth.issuer" (not (or $v.auth.sharedToken.existingSecret $v.auth.namedTokens.existingSecret $oauth.issuer))
    "auth.sharedToken.claims needs auth.sharedToken.existingSecret" (and $v.auth.sharedToken.claims (not $v.auth.sharedToken.existingSecret))
    "auth.oauth needs both issuer and audience" (and (compact (values $oauth)) (not (and $oauth.issuer $oauth.audience)))
    "auth.oauth.kubernetes sends the pod's token for the keys, so it takes them from the API server alone: remove auth.oauth.jwksUrl" (and $oauth.kubernetes $oauth.jwksUrl)
    "ingress.host is required" (and $v.ingress.enabled (not $v.ingress.host))
    "autoscaling.minReplicas is above autoscaling.maxReplicas" (gt (int $v.autoscaling.minReplicas) (int $v.autoscaling.maxReplicas))
    "shutdownDelaySeconds must be below terminationGracePeriodSeconds" (ge (int $v.shutdownDelaySeconds) (int $v.terminationGracePeriodSeconds))
    "agent.container.image needs mode: sidecar" $v.agent.container.image
  ) }}
{{- else }}
  {{- $_ := set $mistakes "agent.container.image is required, or agent.enabled: false" (and $v.agent.enabled (not $v.agent.container.image)) }}
  {{- range $v.agent.container.volumeMounts }}
    {{- $_ := set $mistakes (printf "the agent may not mount %s, which is the sidecar's" .name) (hasPrefix "porthole-" .name) }}
  {{- end }}
  {{- range $name, $used := dict
    "auth.namedTokens" $v.auth.namedTokens.existingSecret "auth.oauth" (compact (values $oauth)) "tls" $v.tls.existingSecret
    "extraAllowedHosts" $v.extraAllowedHosts "ingress" $v.ingress.enabled "autoscaling" $v.autoscaling.enabled
    "podDisruptionBudget" $v.podDisruptionBudget.enabled "networkPolicy" $v.networkPolicy.enabled "serviceMonitor" $v.serviceMonitor.enabled
  }}
    {{- $_ := set $mistakes (printf "%s needs mode: gateway" $name) $used }}
  {{- end }}
{{- end }}
{{- $made := list }}
{{- range $mistake, $found := $mistakes }}
  {{- if $found }}{{ $made = append $made $mistake }}{{ end }}
{{- end }}
{{- with $made }}{{ fail (printf "\n- %s" (join "\n- " .)) }}{{ end }}
