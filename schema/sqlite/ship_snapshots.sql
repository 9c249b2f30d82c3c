SELECT * FROM snapshot WHERE id > :after ORDER BY id LIMIT :count;
