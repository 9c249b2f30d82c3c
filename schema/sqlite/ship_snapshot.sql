-- What a cluster's downsampling spares: imports, pins, a series' first minutes, which are in no bucket,
-- and the first fresh snapshot of each hour, for its counters.
SELECT hash, total, progress,
       transport = 0 OR is_pinned
       OR time_unix_ns < (SELECT first_unix_ns FROM series WHERE id = own.series) + :start_ns
       OR (NOT is_stale AND NOT EXISTS (
           SELECT 1 FROM snapshot
           WHERE stream = own.stream AND NOT is_stale
             AND time_unix_ns BETWEEN own.time_unix_ns - own.time_unix_ns % :hour_ns
                                  AND own.time_unix_ns - 1)) AS is_kept
FROM snapshot AS own
WHERE id = :id;
