-- Whether processes_delete_surplus will take it by the time that all of its release has expired.
SELECT (SELECT count(*)
        FROM (SELECT 1 FROM process AS other INDEXED BY process_expired
              WHERE other.release = process.release AND other.has_expired
                AND (other.snapshot_count, -other.id) > (process.snapshot_count, -process.id)
              LIMIT :kept_count)) = :kept_count
       AND EXISTS (SELECT 1 FROM process AS other
                   WHERE other.release = process.release
                     AND other.first_unix_ns < process.first_unix_ns)
       AND EXISTS (SELECT 1 FROM process AS other
                   WHERE other.release = process.release
                     AND other.last_unix_ns > process.last_unix_ns)
FROM process
WHERE id = :id;
