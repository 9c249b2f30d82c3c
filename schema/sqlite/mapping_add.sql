INSERT INTO mapping (hash, file, build_id) VALUES (:hash, :file, :build_id);
