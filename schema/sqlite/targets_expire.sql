DELETE FROM target
WHERE max(last_success_unix_ns, last_error_unix_ns) BETWEEN :held_unix_ns + 1 AND :before_unix_ns - 1
  AND NOT EXISTS (SELECT 1 FROM gap WHERE target = target.id);
