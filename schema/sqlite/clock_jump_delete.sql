-- One that the clock has come back from stays while there are snapshots for it to explain.
DELETE FROM clock_jump
WHERE from_unix_ns = :from_unix_ns
  AND NOT (:is_undone AND EXISTS (SELECT 1 FROM process WHERE last_unix_ns >= to_unix_ns));
