SELECT id FROM function WHERE hash >> 32 = :hash >> 32 AND +hash = :hash;
