SELECT id FROM function WHERE hash = :hash;
