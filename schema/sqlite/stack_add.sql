INSERT INTO stack (hash, frames) VALUES (:hash, :frames);
