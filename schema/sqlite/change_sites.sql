SELECT owner.id AS owner, packed
FROM (SELECT id FROM snapshot WHERE id > :after ORDER BY id LIMIT :count) AS owner
LEFT JOIN change ON change.snapshot = owner.id;
