SELECT site, part, v0, v1, v2, v3
FROM snapshot INDEXED BY snapshot_by_chain
CROSS JOIN change ON change.snapshot = snapshot.id
WHERE chain = :chain AND snapshot.id > :after AND snapshot.id <= :through;
