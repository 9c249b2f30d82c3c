-- An end is listed again and again, and counts as a restart only once the container runs anew.
INSERT INTO termination
    (service, time_unix_ns, instance, has_left_discovery, reason, exit_code, restart_count, revision)
VALUES (:service, :time_unix_ns, :instance, :has_left_discovery, :reason, :exit_code,
        :restart_count, :revision)
ON CONFLICT DO UPDATE SET restart_count = excluded.restart_count, revision = excluded.revision
WHERE excluded.restart_count > restart_count;
