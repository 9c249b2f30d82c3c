SELECT id FROM stack WHERE hash = :hash;
