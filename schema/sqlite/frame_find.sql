SELECT id FROM frame WHERE hash = :hash;
