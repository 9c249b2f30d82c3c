# Argo Rollouts: an analysis that compares the canary's pods with the stable ones. Apply it in the
# Rollout's namespace, beside a Secret pprof-diff whose key `token` holds the server's token.
# docs/rollouts.md shows the step that uses it.
apiVersion: argoproj.io/v1alpha1
kind: AnalysisTemplate
metadata:
  name: pprof-diff-gate
spec:
  args:
    - name: service
    - name: namespace
    - name: stable-hash
    - name: canary-hash
    - name: server
      value: http://pprof-diff.pprof-diff.svc:4040
    - name: token
      valueFrom:
        secretKeyRef: {name: pprof-diff, key: token}
  metrics:
    - name: gate
      # With both conditions, an undecided gate is inconclusive.
      successCondition: result == "passed"
      failureCondition: result == "failed"
      # The first pass ends the analysis, and the first failure aborts the rollout. After an hour
      # without either, the rollout pauses for a person.
      interval: 1m
      count: 61
      consecutiveSuccessLimit: 1
      failureLimit: 0
      inconclusiveLimit: 60 # keep it one under the count
      provider:
        web:
          # The sides are {namespace="NAMESPACE",pod_template_hash="HASH"}. A copy of the Rollout in
          # another namespace can have the same hashes.
          url: "{{args.server}}/api/v1/gate?service={{args.service}}&base=%7Bnamespace=%22{{args.namespace}}%22,pod_template_hash=%22{{args.stable-hash}}%22%7D&new=%7Bnamespace=%22{{args.namespace}}%22,pod_template_hash=%22{{args.canary-hash}}%22%7D"
          headers:
            - {key: Authorization, value: "Bearer {{args.token}}"}
          timeoutSeconds: 45
          jsonPath: "{$.outcome}"
