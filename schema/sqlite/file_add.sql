INSERT INTO file (hash, path) VALUES (:hash, :path);
