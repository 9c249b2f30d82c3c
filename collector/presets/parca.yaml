# relabel_presets: [parca]. Polls the running pods that are annotated parca.dev/scrape: "true".
- {action: keep, source_labels: [__meta_kubernetes_pod_annotation_parca_dev_scrape], regex: "true"}
- {action: keep, source_labels: [__meta_kubernetes_pod_phase], regex: Running}
- action: drop
  source_labels: [__meta_kubernetes_pod_container_init, __meta_kubernetes_pod_container_sidecar]
  regex: "true;"

# parca.dev/port replaces the port, and parca.dev/path the directory /debug/pprof.
- source_labels: [__address__, __meta_kubernetes_pod_annotation_parca_dev_port]
  regex: '(\[.+\]|[^:]+)(?::\d+)?;(\d+)'
  replacement: $1:$2
  target_label: __address__
- source_labels: [__meta_kubernetes_pod_annotation_parca_dev_path, __profile_path__]
  regex: '(/.*?)/?;.*(/[^/]+)'
  replacement: $1$2
  target_label: __profile_path__
