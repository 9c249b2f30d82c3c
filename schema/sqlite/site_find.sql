SELECT id FROM site WHERE hash >> 32 = :hash >> 32 AND +hash = :hash;
