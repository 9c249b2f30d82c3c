INSERT INTO executable (family, hash, file, build_id, landmarks)
VALUES (:family, :hash, :file, :build_id, :landmarks);
