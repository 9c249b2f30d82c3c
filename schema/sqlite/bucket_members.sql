SELECT * FROM snapshot
WHERE stream = :stream AND bucket = :bucket
  AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns
ORDER BY time_unix_ns, progress, hash;
