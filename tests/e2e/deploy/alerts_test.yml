# For `promtool test rules`: each alert fires on its condition, and not on a healthy neighbour.
rule_files: [../../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'pprof_diff_alert_firing{alert="regression",service="shop",release="1.5",function="pages.prerender"}', values: _x20 1+0x40}
      - {series: 'pprof_diff_alert_firing{alert="signal",service="shop",release="1.5",signal="memory"}', values: 1+0x60}
      - {series: 'pprof_diff_alert_firing{alert="leak",service="shop",release="1.5",function="audit.record"}', values: 1+0x60}
      - {series: 'pprof_diff_alert_firing{alert="death",service="shop",release="1.5",function="audit.record"}', values: 1+0x60}
      - {series: 'pprof_diff_assessment_failing{service="shop"}', values: 1+0x60}
      - {series: 'pprof_diff_assessment_failing{service="api"}', values: 0+0x60}
      - {series: 'pprof_diff_notifications_waiting{receiver="slack"}', values: 2+0x60}
      - {series: 'pprof_diff_notifications_waiting{receiver="command"}', values: 0+0x60}
      - {series: 'pprof_diff_target_up{service="shop",target="a:1",kind="heap"}', values: 0+0x60}
      - {series: 'pprof_diff_target_up{service="shop",target="b:1",kind="heap"}', values: 1+0x60}
      - {series: 'pprof_diff_target_up{service="shop",target="b:1",kind="cpu"}', values: 0+0x60}
      - {series: pprof_diff_store_failing, values: 0+0x30 1+0x30}
      - {series: pprof_diff_config_last_reload_successful, values: 1+0x30 0+0x30}
      - {series: 'up{job="pprof-diff"}', values: 1+0x30 0+0x30}
    alert_rule_test:
      - {eval_time: 10m, alertname: ReleaseUsesMoreMemory}
      - {eval_time: 25m, alertname: ProfileStoreFailing}
      - {eval_time: 25m, alertname: ProfileConfigurationRejected}
      - {eval_time: 25m, alertname: ProfileCollectorDown}
      - eval_time: 50m
        alertname: ReleaseUsesMoreMemory
        exp_alerts:
          - exp_labels: {alert: regression, service: shop, release: '1.5', function: pages.prerender, severity: warning}
            exp_annotations:
              summary: shop 1.5 holds more memory, in pages.prerender
              description: 'Run: pprof-diff gate --service shop'
      - eval_time: 50m
        alertname: ReleaseFailsSignal
        exp_alerts:
          - exp_labels: {alert: signal, service: shop, release: '1.5', signal: memory, severity: warning}
            exp_annotations:
              summary: shop 1.5 fails the signal memory
              description: 'Run: pprof-diff gate --service shop'
      - eval_time: 50m
        alertname: MemoryLeak
        exp_alerts:
          - exp_labels: {alert: leak, service: shop, release: '1.5', function: audit.record, severity: warning}
            exp_annotations:
              summary: shop 1.5 leaks, in audit.record
              description: 'Run: pprof-diff leaks --service shop'
      - eval_time: 50m
        alertname: ProcessDied
        exp_alerts:
          - exp_labels: {alert: death, service: shop, release: '1.5', function: audit.record, severity: warning}
            exp_annotations:
              summary: A process of shop 1.5 died, after audit.record grew
              description: 'Run: pprof-diff postmortem --service shop'
      - eval_time: 50m
        alertname: ProfileAssessmentFailing
        exp_alerts:
          - exp_labels: {service: shop, severity: warning}
            exp_annotations:
              summary: pprof-diff cannot assess shop, so its alerts are out of date
              description: "The collector's log has the cause. Run: pprof-diff db check"
      - eval_time: 50m
        alertname: ProfileAlertsUndelivered
        exp_alerts:
          - exp_labels: {receiver: slack, severity: warning}
            exp_annotations:
              summary: pprof-diff cannot reach slack
              description: The collector's log has the cause. The alerts are kept, and sent when it answers.
      - eval_time: 50m
        alertname: ProfileTargetDown
        exp_alerts:
          - exp_labels: {service: shop, target: 'a:1', severity: warning}
            exp_annotations:
              summary: a:1 of shop gives no profiles
              description: 'Run: pprof-diff status'
      - eval_time: 50m
        alertname: ProfileStoreFailing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: pprof-diff cannot write to its store, so history is being lost
              description: Check the disk and the collector's log. It recovers by itself.
      - eval_time: 50m
        alertname: ProfileConfigurationRejected
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: pprof-diff refused a new configuration and runs on the old one
              description: 'Run: pprof-diff collect --check-config --config FILE'
      - eval_time: 50m
        alertname: ProfileCollectorDown
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: No pprof-diff collector answers}
