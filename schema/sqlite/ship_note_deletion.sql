-- Of the one :snapshot, or else of the series' part of a window.
REPLACE INTO amendment (instance_hash, layout_hash, since_unix_ns, until_unix_ns, cause)
SELECT instance.hash, layout.hash,
       coalesce(snapshot.time_unix_ns, max(:since_unix_ns, series.first_unix_ns)),
       coalesce(snapshot.time_unix_ns, min(:until_unix_ns, series.last_unix_ns)), 2
FROM series
JOIN stream ON stream.id = series.stream
JOIN instance ON instance.id = stream.instance
JOIN layout ON layout.id = stream.layout
LEFT JOIN snapshot ON snapshot.id = :snapshot
WHERE series.id = :id AND EXISTS (SELECT 1 FROM shipment);
