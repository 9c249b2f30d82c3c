-- Whether it ended with few snapshots. One whose last is an unpinned scrape or push may go on.
SELECT snapshot_count < :long_count
       AND NOT EXISTS (SELECT 1 FROM snapshot
                       WHERE stream = series.stream AND series = series.id
                         AND time_unix_ns = last_unix_ns AND NOT is_pinned AND transport <> 0)
FROM series
WHERE id = :id;
