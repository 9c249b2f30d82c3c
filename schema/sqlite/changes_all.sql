SELECT snapshot.id, chain, snapshot.hash, site.hash AS site_hash, part, v0, v1, v2, v3
FROM snapshot
LEFT JOIN change ON change.snapshot = snapshot.id
LEFT JOIN site ON site.id = change.site
ORDER BY chain, snapshot.id;
