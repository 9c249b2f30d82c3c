-- Deletes :share of the summaries, at least one and at most 200: those of the releases that were
-- seen longest ago. Each service keeps its last two, so that `previous` and `current` can still be
-- compared.
WITH removable AS MATERIALIZED (
    SELECT id, last_unix_ns
    FROM (SELECT release.id, max(last_unix_ns) AS last_unix_ns,
                 row_number() OVER (PARTITION BY service ORDER BY max(last_unix_ns) DESC) AS age
          FROM release
          CROSS JOIN process INDEXED BY process_by_release ON process.release = release.id
          GROUP BY release.id) AS seen
    WHERE age > 2
      AND NOT EXISTS (SELECT 1 FROM process
                      CROSS JOIN series ON series.process = process.id
                      CROSS JOIN snapshot
                          ON snapshot.stream = series.stream AND snapshot.series = series.id
                         AND time_unix_ns BETWEEN series.first_unix_ns AND series.last_unix_ns
                      WHERE process.release = seen.id))
DELETE FROM process
WHERE release IN (SELECT id FROM removable
                  ORDER BY last_unix_ns
                  LIMIT (SELECT max(1, min(200, CAST(count(*) * :share AS INTEGER))) FROM removable));
