-- The series that changed after a revision, or whose process or buckets did. `binary` and
-- `started_unix_ns` are as in list_series.sql.
SELECT series.id, series.process, process.instance, instance.hash AS instance_hash,
       instance.service, instance.name AS instance_name, release.name AS release, release_source,
       CASE WHEN executable.id IS NULL THEN ''
            WHEN executable.build_id <> '' THEN executable.build_id
            ELSE printf('%016x', executable.hash) END AS binary,
       coalesce(executable.build_id <> '', 0) AS is_binary_certain,
       coalesce(executable.file, '') AS executable,
       min(coalesce(nullif(traits.started_unix_ns, 0), process.first_unix_ns),
           process.first_unix_ns) AS started_unix_ns, traits.request_counter,
       series.first_unix_ns, series.last_unix_ns, series.snapshot_count, series.stale_count,
       -- The cluster may hold days that have expired here.
       CASE WHEN series.expired_unix_ns THEN 3
            ELSE (SELECT max(tier) FROM bucket WHERE series = series.id AND parent IS NULL)
       END AS top_tier,
       series.expired_unix_ns
       OR EXISTS (SELECT 1 FROM snapshot CROSS JOIN reading ON reading.snapshot = snapshot.id
                  WHERE series = series.id AND bucket IS NULL)
       OR EXISTS (SELECT 1 FROM bucket CROSS JOIN reading_rollup ON bucket = bucket.id
                  WHERE series = series.id AND parent IS NULL) AS has_gauges
FROM series
CROSS JOIN process ON process.id = series.process
CROSS JOIN instance ON instance.id = process.instance
CROSS JOIN release ON release.id = process.release
CROSS JOIN traits ON traits.id = process.traits
LEFT JOIN executable ON executable.id = traits.executable
WHERE series.revision > :revision OR process.revision > :revision
   OR series.id IN (SELECT series FROM bucket WHERE revision > :revision);
