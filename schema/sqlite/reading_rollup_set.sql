REPLACE INTO reading_rollup (bucket, packed) VALUES (:bucket, :packed);
