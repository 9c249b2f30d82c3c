-- How many snapshots of the process are still stored, counted up to :most.
SELECT count(*)
FROM (SELECT 1 FROM series
      CROSS JOIN snapshot
          ON snapshot.stream = series.stream AND snapshot.series = series.id
         AND time_unix_ns BETWEEN series.first_unix_ns AND series.last_unix_ns
      WHERE series.process = :id
      LIMIT :most);
