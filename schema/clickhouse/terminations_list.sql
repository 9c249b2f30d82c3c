SELECT service, instance, time_unix_ns, has_left_discovery, reason, exit_code, restart_count
FROM {database}.termination FINAL
WHERE ({is_any_service} OR service = {service})
  AND time_unix_ns >= {since_unix_ns} AND time_unix_ns <= {until_unix_ns}
ORDER BY time_unix_ns, service, instance, has_left_discovery
