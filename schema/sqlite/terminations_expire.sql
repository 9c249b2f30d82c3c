-- They stay while the instance has pinned snapshots, which they explain.
DELETE FROM termination
WHERE time_unix_ns < :before_unix_ns AND time_unix_ns > :held_unix_ns
  AND NOT EXISTS (SELECT 1 FROM instance
                  CROSS JOIN process ON process.instance = instance.id
                  CROSS JOIN series ON series.process = process.id
                  CROSS JOIN snapshot ON snapshot.series = series.id AND is_pinned
                  WHERE instance.service = termination.service
                    AND instance.name = termination.instance);
