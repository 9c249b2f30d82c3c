INSERT OR IGNORE INTO termination
    (service, time_unix_ns, instance, has_left_discovery, reason, exit_code, restart_count, revision)
VALUES (:service, :time_unix_ns, :instance, :has_left_discovery, :reason, :exit_code,
        :restart_count, :revision);
