INSERT INTO {database}.termination
    (service, instance, time_unix_ns, has_left_discovery, reason, exit_code, restart_count, source,
     version)
