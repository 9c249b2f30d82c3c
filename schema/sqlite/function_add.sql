INSERT INTO function (hash, shared_length, name, file, start_line)
VALUES (:hash, :shared_length, :name, :file, :start_line);
