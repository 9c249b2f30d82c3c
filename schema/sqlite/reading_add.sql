INSERT INTO reading (snapshot, packed) VALUES (:snapshot, :packed);
