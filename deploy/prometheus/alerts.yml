# Prometheus rules for the metrics of `pprof-diff collect --listen`, `--metrics-file` or `serve`.
# The last rule takes the collector to be scraped as the job pprof-diff.
groups:
  - name: pprof-diff
    rules:
      - alert: ReleaseUsesMoreMemory
        expr: pprof_diff_release_delta_bytes and on (service, release) pprof_diff_release_regressed == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.service }} {{ $labels.release }} regressed; its heap changed by {{ $value | humanize1024 }}B'
          description: 'Run: pprof-diff diff previous current --service {{ $labels.service }}'

      - alert: MemoryLeak
        expr: 3600 * pprof_diff_growth_bytes_per_second and on (service, release) pprof_diff_leak == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.service }} {{ $labels.release }} leaks {{ $value | humanize1024 }}B an hour in each process'
          description: 'Run: pprof-diff leaks --service {{ $labels.service }}'

      - alert: ProfileTargetDown
        expr: max by (service, target) (pprof_diff_target_up) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.target }} of {{ $labels.service }} gives no profiles'
          description: 'Run: pprof-diff status'

      - alert: ProfileStoreFailing
        expr: pprof_diff_store_failing == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: pprof-diff cannot write to its store, so history is being lost
          description: Check the disk and the collector's log. It recovers by itself.

      - alert: ProfileShippingFailing
        expr: pprof_diff_ship_failing == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: pprof-diff cannot ship to its cluster, so its store grows
          description: The collector's log has the cause. Shipping resumes by itself.

      - alert: ProfileConfigurationRejected
        expr: pprof_diff_config_last_reload_successful == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: pprof-diff refused a new configuration and runs on the old one
          description: 'Run: pprof-diff collect --check-config --config FILE'

      - alert: ProfileCollectorDown
        expr: absent(up{job="pprof-diff"} == 1)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No pprof-diff collector answers
