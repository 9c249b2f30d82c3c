DELETE FROM bucket WHERE id = :id;
