SELECT id FROM mapping WHERE hash = :hash;
