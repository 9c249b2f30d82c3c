-- The last before a time, else the first after it.
SELECT * FROM bucket
WHERE series = :series AND fresh_count > 0 AND tier <> 2
ORDER BY first_unix_ns > :until_unix_ns, abs(last_unix_ns - :until_unix_ns), tier DESC
LIMIT 1;
