INSERT INTO stream (instance, layout, chain_cost) VALUES (:instance, :layout, 0);
