INSERT INTO instance (hash, service, name, release_label)
VALUES (:hash, :service, :name, :release_label);
