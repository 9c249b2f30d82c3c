SELECT site, part, v0, v1, v2, v3 FROM rollup WHERE bucket = :bucket;
