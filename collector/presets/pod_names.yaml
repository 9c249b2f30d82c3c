# Runs before either preset. The service is the pod's app label, else its workload, else itself.
- {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
- source_labels: [__meta_kubernetes_namespace, __meta_kubernetes_pod_name]
  separator: /
  target_label: instance
- {source_labels: [__meta_kubernetes_pod_name], target_label: service}
- {source_labels: [__meta_kubernetes_pod_controller_name], regex: '(.+)', target_label: service}
- source_labels: [__meta_kubernetes_pod_controller_kind, __meta_kubernetes_pod_controller_name]
  regex: 'ReplicaSet;(.+)-[^-]+'
  target_label: service
# A CronJob names each run after itself and the minutes since 1970.
- source_labels: [__meta_kubernetes_pod_controller_kind, __meta_kubernetes_pod_controller_name]
  regex: 'Job;(.+)-\d{8}'
  target_label: service
- {source_labels: [__meta_kubernetes_pod_label_app], regex: '(.+)', target_label: service}
- {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name], regex: '(.+)', target_label: service}

# Components that share that name are told apart afterwards; see collector/target/components.h.
- {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name], target_label: __application__}
- {source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component], target_label: __component__}
