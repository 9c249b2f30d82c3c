SELECT service, min(first_unix_ns) AS first_unix_ns, max(last_unix_ns) AS last_unix_ns,
       count(DISTINCT release.id) AS release_count, count(*) AS process_count,
       sum(snapshot_count) AS snapshot_count
FROM release
CROSS JOIN process ON process.release = release.id
GROUP BY service
ORDER BY service;
