# One collector for the cluster, with its history on a volume and its web page behind a token.
# Set the image, apply this, and then make the token:
#
#   kubectl apply -f pprof-diff.yaml
#   kubectl -n pprof-diff create secret generic pprof-diff --from-literal=token="$(openssl rand -hex 24)"
#
# It collects from pods with the annotations parca.dev/scrape: "true" and parca.dev/port.
apiVersion: v1
kind: Namespace
metadata:
  name: pprof-diff
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: pprof-diff, namespace: pprof-diff}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pprof-diff}
rules:
  - {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pprof-diff}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pprof-diff}
subjects:
  - {kind: ServiceAccount, name: pprof-diff, namespace: pprof-diff}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: pprof-diff, namespace: pprof-diff}
data:
  config.yaml: |
    scrape_configs:
      - job_name: pods
        scrape_interval: 60s
        kubernetes_sd_configs:
          - role: pod
        # Use [grafana] for the profiles.grafana.com annotations.
        relabel_presets: [parca]
        # Tells a canary of Argo Rollouts from the stable pods.
        relabel_configs:
          - source_labels: [__meta_kubernetes_pod_label_rollouts_pod_template_hash]
            target_label: pod_template_hash
        profiling_config:
          pprof_config:
            process_cpu: {enabled: false}
---
apiVersion: v1
kind: Service
metadata: {name: pprof-diff, namespace: pprof-diff}
spec:
  selector: {app.kubernetes.io/name: pprof-diff}
  ports:
    - {name: http, port: 4040, targetPort: http}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: pprof-diff, namespace: pprof-diff}
spec:
  replicas: 1 # a store has one collector
  serviceName: pprof-diff
  selector:
    matchLabels: {app.kubernetes.io/name: pprof-diff}
  template:
    metadata:
      labels: {app.kubernetes.io/name: pprof-diff}
    spec:
      serviceAccountName: pprof-diff
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: pprof-diff
          image: registry.example/pprof-diff:0.2.0 # built from deploy/Dockerfile
          args:
            - serve
            - --config=/etc/pprof-diff/config.yaml
            - --listen=:4040
            - --token-file=/etc/pprof-diff-secret/token
            - --max-size=8GiB
          ports:
            - {name: http, containerPort: 4040}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: history, mountPath: /var/lib/pprof-diff}
            - {name: config, mountPath: /etc/pprof-diff, readOnly: true}
            - {name: token, mountPath: /etc/pprof-diff-secret, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: config, configMap: {name: pprof-diff}}
        - {name: token, secret: {secretName: pprof-diff}}
        - {name: scratch, emptyDir: {}}
  volumeClaimTemplates:
    # SQLite needs a block device, not NFS.
    - metadata: {name: history}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
