-- The pushers of the last day that are not pinned, and have been silent for three of their turns
-- and :slack_ns. The turn of one that has pushed only once is not known, and counts as :slack_ns.
SELECT id FROM process
WHERE last_unix_ns BETWEEN :now_unix_ns - 86400000000000 AND :now_unix_ns - :slack_ns
  AND NOT EXISTS (SELECT 1 FROM series
                  CROSS JOIN snapshot INDEXED BY snapshot_pinned ON snapshot.series = series.id
                  WHERE process = process.id AND is_pinned)
  AND EXISTS (SELECT 1 FROM series
              CROSS JOIN snapshot
                  ON snapshot.stream = series.stream AND time_unix_ns = series.last_unix_ns
              WHERE process = process.id AND transport = 2)
  AND (:now_unix_ns - :slack_ns - last_unix_ns) / 3 >=
      (SELECT coalesce(min((last_unix_ns - first_unix_ns) / (snapshot_count - 1)), :slack_ns)
       FROM series WHERE process = process.id AND snapshot_count > 1)
LIMIT 1000;
