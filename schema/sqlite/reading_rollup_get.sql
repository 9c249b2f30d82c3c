SELECT packed FROM reading_rollup WHERE bucket = :bucket;
