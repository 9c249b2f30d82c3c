SELECT id FROM series
WHERE id > :after AND first_unix_ns < :before_unix_ns
  AND (EXISTS (SELECT 1 FROM bucket
               WHERE series = series.id AND is_thinnable
                 AND start_unix_ns < :before_unix_ns AND last_unix_ns < :before_unix_ns
                 AND first_unix_ns > :held_unix_ns)
       OR EXISTS (SELECT 1 FROM snapshot
                  WHERE series = series.id AND bucket IS NULL AND time_unix_ns < :before_unix_ns
                    AND time_unix_ns > :held_unix_ns
                    AND transport <> 0))
ORDER BY id
LIMIT 1;
