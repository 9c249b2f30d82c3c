-- Moves a bucket's snapshots to another, or with NULL to none.
UPDATE snapshot SET bucket = :heir
WHERE id IN (SELECT snapshot.id
             FROM bucket
             JOIN series ON series.id = bucket.series
             JOIN snapshot ON snapshot.stream = series.stream AND snapshot.bucket = bucket.id
              AND snapshot.time_unix_ns BETWEEN bucket.first_unix_ns AND bucket.last_unix_ns
             WHERE bucket.id = :id);
