-- Most changes to a heap are to its counters alone, which a sum of levels does not want.
SELECT site, part, v0, v1, v2, v3
FROM snapshot INDEXED BY snapshot_by_chain
CROSS JOIN change ON change.snapshot = snapshot.id
WHERE chain = :chain AND snapshot.id > :after AND snapshot.id <= :through
  AND (:wants_v0_v1 OR v2 OR v3 OR part);
