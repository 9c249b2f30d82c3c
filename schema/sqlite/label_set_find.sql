SELECT id FROM label_set WHERE hash = :hash;
