SELECT snapshot, site, part, v0, v1, v2, v3 FROM change WHERE snapshot BETWEEN :first AND :last
ORDER BY snapshot, site, part;
