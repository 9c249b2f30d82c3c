SELECT id FROM stack WHERE hash >> 32 = :hash >> 32 AND +hash = :hash;
