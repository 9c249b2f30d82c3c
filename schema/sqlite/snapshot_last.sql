SELECT * FROM snapshot
WHERE stream = :stream AND series = :series
  AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns AND (:allows_stale OR NOT is_stale)
ORDER BY time_unix_ns DESC, progress DESC, hash DESC
LIMIT 1;
