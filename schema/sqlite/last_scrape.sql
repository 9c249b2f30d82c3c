SELECT max(series.last_unix_ns)
FROM series
WHERE EXISTS (SELECT 1 FROM snapshot WHERE stream = series.stream AND time_unix_ns = last_unix_ns
                                       AND transport = 1);
