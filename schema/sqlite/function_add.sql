INSERT INTO function (hash, name, file, start_line) VALUES (:hash, :name, :file, :start_line);
