DELETE FROM site WHERE id = :id;
