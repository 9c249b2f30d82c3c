# For `promtool test rules`: each alert fires on its condition, and not on a healthy neighbour.
rule_files: [../../../deploy/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'pprof_diff_release_regressed{service="shop",release="1.5"}', values: 1+0x60}
      - {series: 'pprof_diff_release_delta_bytes{service="shop",release="1.5"}', values: 25165824+0x60}
      - {series: 'pprof_diff_release_regressed{service="api",release="7"}', values: 0+0x60}
      - {series: 'pprof_diff_release_delta_bytes{service="api",release="7"}', values: 99999999+0x60}
      - {series: 'pprof_diff_leak{service="shop",release="1.5"}', values: 1+0x60}
      - {series: 'pprof_diff_growth_bytes_per_second{service="shop",release="1.5"}', values: 1024+0x60}
      - {series: 'pprof_diff_leak{service="api",release="7"}', values: 0+0x60}
      - {series: 'pprof_diff_growth_bytes_per_second{service="api",release="7"}', values: 4096+0x60}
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
          - exp_labels: {service: shop, release: '1.5', severity: warning}
            exp_annotations:
              summary: shop 1.5 regressed; its heap changed by 24MiB
              description: 'Run: pprof-diff diff previous current --service shop'
      - eval_time: 50m
        alertname: MemoryLeak
        exp_alerts:
          - exp_labels: {service: shop, release: '1.5', severity: warning}
            exp_annotations:
              summary: shop 1.5 leaks 3.516MiB an hour in each process
              description: 'Run: pprof-diff leaks --service shop'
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
