INSERT INTO {database}.target
    (service, instance, kind, url, last_success_unix_ns, last_error_unix_ns, last_error,
     success_count, error_count, failing_count, left_unix_ns, source, version)
