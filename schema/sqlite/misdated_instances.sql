-- The instances that were scraped after :now_unix_ns, and their last sighting before it.
SELECT instance, min(time_unix_ns) AS first_unix_ns, max(time_unix_ns) AS last_unix_ns,
       max(snapshot.id) AS last_snapshot,
       max(EXISTS (SELECT 1 FROM bucket WHERE id = snapshot.bucket AND is_thinned)) AS is_thinned,
       (SELECT max((SELECT max(time_unix_ns) FROM snapshot
                    WHERE stream = own.id AND time_unix_ns <= :now_unix_ns))
        FROM stream AS own WHERE own.instance = stream.instance) AS before_unix_ns
FROM stream
CROSS JOIN snapshot ON snapshot.stream = stream.id AND time_unix_ns > :now_unix_ns
GROUP BY instance
HAVING max(transport = 1);
