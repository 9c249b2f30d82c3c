SELECT * FROM bucket INDEXED BY bucket_by_start
WHERE series = :series AND parent IS :parent
  AND last_unix_ns >= :since_unix_ns AND first_unix_ns <= :until_unix_ns
  AND start_unix_ns <= :until_unix_ns
ORDER BY start_unix_ns;
