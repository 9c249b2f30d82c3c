INSERT INTO rollup (bucket, site, part, v0, v1, v2, v3)
VALUES (:owner, :site, :part, :v0, :v1, :v2, :v3);
