INSERT INTO site (hash, stack, label_set, object_bytes)
VALUES (:hash, :stack, :label_set, :object_bytes);
