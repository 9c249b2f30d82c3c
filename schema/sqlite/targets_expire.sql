DELETE FROM target
WHERE max(last_success_unix_ns, last_error_unix_ns) < :before_unix_ns
  AND NOT EXISTS (SELECT 1 FROM gap WHERE target = target.id);
