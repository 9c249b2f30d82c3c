-- For the levels of a Go heap. Most of its changes are to the counters in v0 and v1 alone.
SELECT site, v2, v3
FROM snapshot INDEXED BY snapshot_by_chain
CROSS JOIN change ON change.snapshot = snapshot.id
WHERE chain = :chain AND snapshot.id > :after AND snapshot.id <= :through AND (v3 OR v2);
