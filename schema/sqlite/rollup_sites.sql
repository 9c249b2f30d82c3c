SELECT owner.id AS owner, site
FROM (SELECT id FROM bucket WHERE id > :after ORDER BY id LIMIT :count) AS owner
LEFT JOIN rollup ON rollup.bucket = owner.id;
