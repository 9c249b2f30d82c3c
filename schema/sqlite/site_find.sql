SELECT id FROM site WHERE hash = :hash;
