UPDATE stream SET tip = :tip, chain_cost = :chain_cost WHERE id = :id;
