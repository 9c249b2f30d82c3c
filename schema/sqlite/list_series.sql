-- A start time from the target's clock can lie after the first sighting by ours.
SELECT series.id, series.process, series.stream, stream.layout, process.instance, release.service,
       release.name AS release, instance.name AS instance_name,
       CASE WHEN executable.id IS NULL THEN ''
            WHEN executable.build_id <> '' THEN executable.build_id
            ELSE printf('%016x', executable.hash) END AS binary,
       coalesce(executable.build_id <> '', 0) AS is_binary_certain,
       coalesce(executable.file, '') AS executable,
       min(coalesce(nullif(traits.started_unix_ns, 0), process.first_unix_ns),
           process.first_unix_ns) AS started_unix_ns, traits.request_counter,
       series.first_unix_ns, series.last_unix_ns, series.snapshot_count, series.stale_count,
       series.revision + series.edit_count AS edition
FROM release
CROSS JOIN process ON process.release = release.id
CROSS JOIN series ON series.process = process.id
CROSS JOIN stream ON stream.id = series.stream
CROSS JOIN layout ON layout.id = stream.layout
CROSS JOIN instance ON instance.id = process.instance
CROSS JOIN traits ON traits.id = process.traits
LEFT JOIN executable ON executable.id = traits.executable
WHERE release.service BETWEEN :first_service AND :last_service
  AND (:release IS NULL OR release.name = :release)
  AND (:series IS NULL OR release.id = (SELECT release FROM series
                                        JOIN process ON process.id = series.process
                                        WHERE series.id = :series))
  AND (:series IS NULL OR series.id = :series)
  AND (:kind IS NULL OR layout.kind = :kind)
  AND process.last_unix_ns >= :since_unix_ns AND process.first_unix_ns <= :until_unix_ns
  AND series.last_unix_ns >= :since_unix_ns AND series.first_unix_ns <= :until_unix_ns;
