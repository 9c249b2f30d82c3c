SELECT * FROM bucket
WHERE series = :series AND is_thinnable
  AND start_unix_ns < :before_unix_ns AND last_unix_ns < :before_unix_ns AND first_unix_ns > :held_unix_ns
  AND NOT EXISTS (SELECT 1 FROM snapshot INDEXED BY snapshot_by_time
                  WHERE stream = :stream AND bucket = bucket.id AND id > :last_id
                    AND time_unix_ns BETWEEN first_unix_ns AND last_unix_ns)
ORDER BY start_unix_ns
LIMIT :count;
