-- The time of the first scrape with a right time that arrived after a snapshot.
SELECT time_unix_ns FROM snapshot
WHERE id > :after AND transport = 1 AND time_unix_ns <= :now_unix_ns
ORDER BY id LIMIT 1;
