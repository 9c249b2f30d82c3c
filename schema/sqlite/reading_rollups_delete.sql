DELETE FROM reading_rollup WHERE bucket = :bucket;
