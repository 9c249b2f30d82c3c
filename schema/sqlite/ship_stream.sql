SELECT instance.hash AS instance_hash, layout.hash AS layout_hash, stream.layout
FROM series
JOIN stream ON stream.id = series.stream
JOIN instance ON instance.id = stream.instance
JOIN layout ON layout.id = stream.layout
WHERE series.id = :series;
