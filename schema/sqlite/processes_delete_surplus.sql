-- Of a release's processes that are only summaries, keeps the first and the last, which date the
-- release, and otherwise those that were seen most.
DELETE FROM process
WHERE id IN (
    SELECT id FROM process INDEXED BY process_expired
    WHERE release = (SELECT release FROM process WHERE id = :process) AND has_expired
      AND NOT EXISTS (SELECT 1 FROM series
                      CROSS JOIN snapshot
                          ON snapshot.stream = series.stream AND snapshot.series = series.id
                         AND time_unix_ns BETWEEN series.first_unix_ns AND series.last_unix_ns
                      WHERE series.process = process.id)
    ORDER BY row_number() OVER (ORDER BY first_unix_ns) = 1
                 OR row_number() OVER (ORDER BY last_unix_ns DESC) = 1 DESC,
             snapshot_count DESC, id
    LIMIT -1 OFFSET :kept_count);
