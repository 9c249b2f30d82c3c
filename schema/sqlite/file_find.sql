SELECT id FROM file WHERE hash >> 32 = :hash >> 32 AND +hash = :hash;
