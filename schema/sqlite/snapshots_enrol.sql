UPDATE snapshot SET bucket = :bucket
WHERE series = :series AND bucket IS NULL
  AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns;
