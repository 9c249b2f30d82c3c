SELECT id FROM release WHERE service = :service AND name = :name;
