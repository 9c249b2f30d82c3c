SELECT service, stream, source, id, process, instance_hash, instance, label_keys, label_values,
       release, release_source, binary, is_binary_certain, executable, started_unix_ns,
       first_unix_ns, last_unix_ns, snapshot_count, stale_count, top_tier, has_gauges, kind,
       default_metric, period_type, period_unit, period, metric_names, metric_units,
       metric_temporalities, request_counter, version
FROM {database}.series FINAL
WHERE NOT is_deleted AND last_unix_ns >= {since_unix_ns} AND {condition}
