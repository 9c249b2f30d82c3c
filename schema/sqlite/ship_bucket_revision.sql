SELECT revision FROM bucket WHERE id = :id;
