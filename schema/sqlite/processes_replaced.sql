-- The pushers of this name that another began after, and that have missed a turn since: they have
-- been silent for as long as their snapshots lay apart. Not those that are pinned, or have expired.
-- A job that runs every minute leaves sessions without end, so only the latest are looked at.
WITH named AS MATERIALIZED (
    SELECT process.id, first_unix_ns, last_unix_ns
    FROM (SELECT id FROM instance WHERE service = :service AND name = :name
          ORDER BY id DESC LIMIT 256) AS recent
    CROSS JOIN process ON process.instance = recent.id)
SELECT id FROM named
WHERE last_unix_ns < (SELECT max(first_unix_ns) FROM named)
  AND NOT EXISTS (SELECT 1 FROM series
                  CROSS JOIN snapshot INDEXED BY snapshot_pinned ON snapshot.series = series.id
                  WHERE process = named.id AND is_pinned)
  AND (SELECT max(last_unix_ns) FROM named) - last_unix_ns >=
      (SELECT max((last_unix_ns - first_unix_ns) / max(snapshot_count - 1, 1)) FROM series
       WHERE process = named.id)
  AND EXISTS (SELECT 1 FROM series
              CROSS JOIN snapshot
                  ON snapshot.stream = series.stream AND time_unix_ns = series.last_unix_ns
              WHERE process = named.id AND transport = 2);
