INSERT INTO change (snapshot, packed) VALUES (:snapshot, :packed);
