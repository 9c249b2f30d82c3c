-- Of several collectors, the one that tried last speaks for a target.
SELECT service, instance, kind, url, last_success_unix_ns, last_error_unix_ns, last_error,
       success_count, error_count, failing_count, left_unix_ns
FROM (SELECT * FROM {database}.target FINAL)
ORDER BY service, instance, kind, greatest(last_success_unix_ns, last_error_unix_ns) DESC
LIMIT 1 BY service, instance, kind
