DELETE FROM gap
WHERE last_unix_ns < :before_unix_ns AND last_unix_ns > :held_unix_ns
  AND id NOT IN (SELECT id FROM gap ORDER BY last_unix_ns DESC LIMIT :spared_count);
