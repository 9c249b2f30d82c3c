SELECT * FROM snapshot WHERE id = :id;
