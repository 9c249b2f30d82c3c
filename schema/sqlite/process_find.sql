SELECT id, traits, first_unix_ns, last_unix_ns, snapshot_count,
       EXISTS (SELECT 1 FROM process AS later
               WHERE later.instance = :instance AND later.first_unix_ns > process.first_unix_ns)
           AS is_followed
FROM process
WHERE id = coalesce((SELECT id FROM process
                     WHERE instance = :instance AND first_unix_ns <= :time_unix_ns
                     ORDER BY first_unix_ns DESC LIMIT 1),
                    (SELECT id FROM process WHERE instance = :instance
                     ORDER BY first_unix_ns LIMIT 1));
