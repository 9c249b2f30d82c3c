SELECT id FROM layout WHERE hash = :hash;
