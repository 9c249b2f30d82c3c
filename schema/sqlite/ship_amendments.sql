-- `stream` is NULL where nothing is left of it.
SELECT amendment.*, stream.id AS stream
FROM amendment
LEFT JOIN instance ON instance.hash = instance_hash
LEFT JOIN layout ON layout.hash = layout_hash
LEFT JOIN stream ON stream.instance = instance.id AND stream.layout = layout.id
WHERE amendment.id > :after
ORDER BY amendment.id
LIMIT :count;
