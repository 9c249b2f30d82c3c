# relabel_presets: [grafana]. Polls each profile of a running pod that is annotated
# profiles.grafana.com/TYPE.scrape: "true".
- {action: keep, source_labels: [__meta_kubernetes_pod_phase], regex: Running}
- action: drop
  source_labels: [__meta_kubernetes_pod_container_init, __meta_kubernetes_pod_container_sidecar]
  regex: "true;"

# Shortens the names, so that memory.port becomes __grafana_memory_port.
- action: labelmap
  regex: __meta_kubernetes_pod_annotation_profiles_grafana_com_(.+)
  replacement: __grafana_$1

# Picks the annotations of the profile in hand.
- {source_labels: [__name__, __grafana_memory_scrape], regex: 'memory;(.+)', target_label: __tmp_scrape}
- {source_labels: [__name__, __grafana_cpu_scrape], regex: 'process_cpu;(.+)', target_label: __tmp_scrape}
- {source_labels: [__name__, __grafana_goroutine_scrape], regex: 'goroutine;(.+)', target_label: __tmp_scrape}
- {source_labels: [__name__, __grafana_block_scrape], regex: 'block;(.+)', target_label: __tmp_scrape}
- {source_labels: [__name__, __grafana_mutex_scrape], regex: 'mutex;(.+)', target_label: __tmp_scrape}
- {source_labels: [__name__, __grafana_fgprof_scrape], regex: 'fgprof;(.+)', target_label: __tmp_scrape}

- {source_labels: [__name__, __grafana_memory_port], regex: 'memory;(.+)', target_label: __tmp_port}
- {source_labels: [__name__, __grafana_cpu_port], regex: 'process_cpu;(.+)', target_label: __tmp_port}
- {source_labels: [__name__, __grafana_goroutine_port], regex: 'goroutine;(.+)', target_label: __tmp_port}
- {source_labels: [__name__, __grafana_block_port], regex: 'block;(.+)', target_label: __tmp_port}
- {source_labels: [__name__, __grafana_mutex_port], regex: 'mutex;(.+)', target_label: __tmp_port}
- {source_labels: [__name__, __grafana_fgprof_port], regex: 'fgprof;(.+)', target_label: __tmp_port}

- {source_labels: [__name__, __grafana_memory_port_name], regex: 'memory;(.+)', target_label: __tmp_port_name}
- {source_labels: [__name__, __grafana_cpu_port_name], regex: 'process_cpu;(.+)', target_label: __tmp_port_name}
- {source_labels: [__name__, __grafana_goroutine_port_name], regex: 'goroutine;(.+)', target_label: __tmp_port_name}
- {source_labels: [__name__, __grafana_block_port_name], regex: 'block;(.+)', target_label: __tmp_port_name}
- {source_labels: [__name__, __grafana_mutex_port_name], regex: 'mutex;(.+)', target_label: __tmp_port_name}
- {source_labels: [__name__, __grafana_fgprof_port_name], regex: 'fgprof;(.+)', target_label: __tmp_port_name}

- {source_labels: [__name__, __grafana_memory_scheme], regex: 'memory;(.+)', target_label: __tmp_scheme}
- {source_labels: [__name__, __grafana_cpu_scheme], regex: 'process_cpu;(.+)', target_label: __tmp_scheme}
- {source_labels: [__name__, __grafana_goroutine_scheme], regex: 'goroutine;(.+)', target_label: __tmp_scheme}
- {source_labels: [__name__, __grafana_block_scheme], regex: 'block;(.+)', target_label: __tmp_scheme}
- {source_labels: [__name__, __grafana_mutex_scheme], regex: 'mutex;(.+)', target_label: __tmp_scheme}
- {source_labels: [__name__, __grafana_fgprof_scheme], regex: 'fgprof;(.+)', target_label: __tmp_scheme}

- {source_labels: [__name__, __grafana_memory_path], regex: 'memory;(.+)', target_label: __tmp_path}
- {source_labels: [__name__, __grafana_cpu_path], regex: 'process_cpu;(.+)', target_label: __tmp_path}
- {source_labels: [__name__, __grafana_goroutine_path], regex: 'goroutine;(.+)', target_label: __tmp_path}
- {source_labels: [__name__, __grafana_block_path], regex: 'block;(.+)', target_label: __tmp_path}
- {source_labels: [__name__, __grafana_mutex_path], regex: 'mutex;(.+)', target_label: __tmp_path}
- {source_labels: [__name__, __grafana_fgprof_path], regex: 'fgprof;(.+)', target_label: __tmp_path}

- {action: keep, source_labels: [__tmp_scrape], regex: "true"}
- {source_labels: [__tmp_scheme], regex: '(https?)', target_label: __scheme__}
- {source_labels: [__tmp_path], regex: '(.+)', target_label: __profile_path__}
- source_labels: [__address__, __tmp_port]
  regex: '(\[.+\]|[^:]+)(?::\d+)?;(\d+)'
  replacement: $1:$2
  target_label: __address__

# Without a port name, every port has the right one.
- source_labels: [__tmp_port_name, __meta_kubernetes_pod_container_port_name]
  regex: ';(.*)'
  target_label: __tmp_port_name
- action: keepequal
  source_labels: [__meta_kubernetes_pod_container_port_name]
  target_label: __tmp_port_name

- {source_labels: [__meta_kubernetes_pod_annotation_pyroscope_io_service_name], regex: '(.+)', target_label: service}
- {source_labels: [__grafana_service_name], regex: '(.+)', target_label: service}
