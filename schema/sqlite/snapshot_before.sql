SELECT * FROM snapshot
WHERE stream = :stream AND time_unix_ns <= :time_unix_ns
  AND (time_unix_ns, progress, hash) <= (:time_unix_ns, :progress, :hash)
ORDER BY time_unix_ns DESC, progress DESC, hash DESC
LIMIT 1;
