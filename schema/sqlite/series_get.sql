SELECT series.process, series.stream, stream.layout, series.first_unix_ns, series.last_unix_ns,
       EXISTS (SELECT 1 FROM process
               WHERE instance = stream.instance AND first_unix_ns > series.last_unix_ns)
           AS is_followed
FROM series
JOIN stream ON stream.id = series.stream
WHERE series.id = :id;
