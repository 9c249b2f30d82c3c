SELECT id FROM bucket
WHERE series = :series AND parent IS NULL AND tier = 4
ORDER BY start_unix_ns
LIMIT 1;
