-- The same test of a snapshot as in snapshots_expiring.
SELECT id FROM series
WHERE id > :after AND first_unix_ns < :before_unix_ns AND first_unix_ns > :held_unix_ns
  AND EXISTS (SELECT 1 FROM snapshot INDEXED BY snapshot_by_time
              WHERE stream = series.stream AND series = series.id AND id <= :last_id
                AND time_unix_ns BETWEEN first_unix_ns AND min(last_unix_ns, :before_unix_ns - 1)
                AND NOT CASE WHEN is_pinned THEN :spares_pins
                             ELSE time_unix_ns = last_unix_ns AND transport <> 0
                                  AND time_unix_ns >= :running_since_unix_ns END)
ORDER BY id
LIMIT 1;
