SELECT id, time_unix_ns, total, is_stale, is_pinned
FROM snapshot
WHERE stream = :stream AND series = :series
  AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns
ORDER BY time_unix_ns DESC, id DESC;
