INSERT INTO label_set (hash) VALUES (:hash);
