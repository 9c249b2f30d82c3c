SELECT hash FROM site WHERE id = :id;
