SELECT * FROM traits WHERE id = :id;
