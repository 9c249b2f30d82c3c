SELECT id FROM snapshot WHERE chain = :chain AND id > :id ORDER BY id LIMIT 1;
