SELECT max(series.last_unix_ns)
FROM series
CROSS JOIN stream ON stream.id = series.stream
CROSS JOIN layout ON layout.id = stream.layout
WHERE series.process = :process AND layout.kind = 'heap';
