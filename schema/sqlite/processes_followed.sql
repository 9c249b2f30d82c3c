SELECT id FROM process
WHERE instance = :instance AND first_unix_ns >= :from_unix_ns
  AND first_unix_ns < (SELECT max(first_unix_ns) FROM process WHERE instance = :instance);
