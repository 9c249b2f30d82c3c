# What pprof-diff collects. The format is that of Parca's and Prometheus's scrape_configs.
#
#   pprof-diff collect --config config.yaml --check-config     validates this file
#   systemctl reload pprof-diff                                applies it
#
# Lines that begin with '#-' are settings to switch on by deleting those two characters.
# Relative paths start at this file's directory.
scrape_configs:
  # The job's name is the service's, unless a target has the label `service`.
  - job_name: my-service
    scrape_interval: 60s
    static_configs:
      # List each replica, never a load balancer: the statistics compare processes.
      - targets: ['127.0.0.1:6060']
#-        labels: {region: eu}

    # The heap and goroutines cost the service next to nothing. Mutex and block profiles are empty
    # until it sets their rates, and a CPU profile runs for as long as it measures.
    profiling_config:
      pprof_config:
        memory: {enabled: true, path: /debug/pprof/heap}
        goroutine: {enabled: true}
        mutex: {enabled: false}
        block: {enabled: false}
        process_cpu: {enabled: false, delta: true, seconds: 10}

    # A service behind TLS and a password.
#-    scheme: https
#-    tls_config: {ca_file: ca.pem}
#-    basic_auth: {username: profiler, password_file: password}

  # Targets that another program writes down: [{"targets": ["host:port"], "labels": {...}}]
#-  - job_name: from-files
#-    scrape_interval: 60s
#-    file_sd_configs:
#-      - files: [targets/*.json]

  # Every address behind a name.
#-  - job_name: from-dns
#-    scrape_interval: 60s
#-    dns_sd_configs:
#-      - {names: [api.internal.example], type: A, port: 6060}
