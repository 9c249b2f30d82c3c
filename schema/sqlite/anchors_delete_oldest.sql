DELETE FROM bucket
WHERE id IN (SELECT id FROM bucket WHERE tier = 4 ORDER BY start_unix_ns LIMIT 1000);
