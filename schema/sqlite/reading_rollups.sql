SELECT * FROM reading_rollup WHERE bucket = :bucket;
