DELETE FROM rollup WHERE bucket = :bucket;
