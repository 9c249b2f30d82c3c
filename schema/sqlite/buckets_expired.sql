SELECT * FROM bucket
WHERE series = :series AND parent IS NULL AND tier IN (1, 3) AND last_unix_ns <= :until_unix_ns
ORDER BY start_unix_ns;
