# Prometheus rules for the metrics of `pprof-diff collect --listen`, `--metrics-file` or `serve`.
# The last rule takes the collector to be scraped as the job pprof-diff.
groups:
  - name: pprof-diff
    rules:
      # The collector decides when these begin and end, so they need no `for`.
      - alert: ReleaseUsesMoreMemory
        expr: pprof_diff_alert_firing{alert="regression"}
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.service }} {{ $labels.release }} holds more memory{{ with $labels.function }}, in {{ . }}{{ end }}'
          description: 'Run: pprof-diff gate --service {{ $labels.service }}'

      - alert: ReleaseFailsSignal
        expr: pprof_diff_alert_firing{alert="signal"}
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.service }} {{ $labels.release }} fails the signal {{ $labels.signal }}{{ with $labels.function }}, in {{ . }}{{ end }}'
          description: 'Run: pprof-diff gate --service {{ $labels.service }}'

      - alert: MemoryLeak
        expr: pprof_diff_alert_firing{alert="leak"}
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.service }} {{ $labels.release }} leaks{{ with $labels.function }}, in {{ . }}{{ end }}'
          description: 'Run: pprof-diff leaks --service {{ $labels.service }}'

      - alert: ProcessDied
        expr: pprof_diff_alert_firing{alert="death"}
        labels: {severity: warning}
        annotations:
          summary: 'A process of {{ $labels.service }} {{ $labels.release }} died{{ with $labels.function }}, after {{ . }} grew{{ end }}'
          description: 'Run: pprof-diff postmortem --service {{ $labels.service }}'

      - alert: ProfileAssessmentFailing
        expr: pprof_diff_assessment_failing == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'pprof-diff cannot assess {{ or $labels.service "any service" }}, so its alerts are out of date'
          description: "The collector's log has the cause. Run: pprof-diff db check"

      - alert: ProfileAlertsUndelivered
        expr: pprof_diff_notifications_waiting > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: 'pprof-diff cannot reach {{ $labels.receiver }}'
          description: The collector's log has the cause. The alerts are kept, and sent when it answers.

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
