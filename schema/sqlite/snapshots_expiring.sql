-- The last snapshot of a process that has ended is pinned. One that is not may have a sequel.
SELECT snapshot.*
FROM series
CROSS JOIN snapshot INDEXED BY snapshot_by_time
    ON snapshot.stream = series.stream AND snapshot.series = series.id
WHERE series.id = :series AND snapshot.id <= :last_id
  AND time_unix_ns BETWEEN first_unix_ns AND min(last_unix_ns, :before_unix_ns - 1)
  AND NOT CASE WHEN is_pinned THEN :spares_pins
               ELSE time_unix_ns = last_unix_ns AND transport <> 0
                    AND time_unix_ns >= :running_since_unix_ns END
ORDER BY time_unix_ns
LIMIT :count;
