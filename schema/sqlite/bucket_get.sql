SELECT * FROM bucket WHERE id = :id;
