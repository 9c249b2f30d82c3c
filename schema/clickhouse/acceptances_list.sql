-- Of several collectors, the one that was told last speaks for a release.
SELECT service, release, reason, excuses_leaks, time_unix_ns
FROM (SELECT *
      FROM (SELECT * FROM {database}.acceptance FINAL
            WHERE {is_any_service} OR service = {service})
      ORDER BY service, release, time_unix_ns DESC, is_withdrawn DESC
      LIMIT 1 BY service, release)
WHERE NOT is_withdrawn
ORDER BY service, time_unix_ns, release
