-- Of the counter checkpoints before a time, deletes the oldest: about :share of all, and at least one.
DELETE FROM bucket
WHERE id IN (SELECT id FROM bucket
             WHERE tier = 4 AND start_unix_ns < :before_unix_ns
             ORDER BY start_unix_ns
             LIMIT (SELECT min(CAST(count(*) * :share AS INTEGER) + 1, 1000)
                    FROM bucket WHERE tier = 4));
