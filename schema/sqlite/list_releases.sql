SELECT service, name, min(release_source) AS source, min(first_unix_ns) AS first_unix_ns,
       max(last_unix_ns) AS last_unix_ns, count(*) AS process_count,
       sum(snapshot_count) AS snapshot_count
FROM release
CROSS JOIN process ON process.release = release.id
WHERE service BETWEEN :first_service AND :last_service
GROUP BY service, name
ORDER BY service, min(process.first_unix_ns), name;
