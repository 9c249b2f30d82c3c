SELECT packed
FROM snapshot INDEXED BY snapshot_by_chain
CROSS JOIN change ON change.snapshot = snapshot.id
WHERE chain = :chain AND snapshot.id > :after AND snapshot.id <= :through;
