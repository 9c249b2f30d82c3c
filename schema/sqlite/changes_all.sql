SELECT snapshot.id, chain, snapshot.hash, packed
FROM snapshot
LEFT JOIN change ON change.snapshot = snapshot.id
ORDER BY chain, snapshot.id;
