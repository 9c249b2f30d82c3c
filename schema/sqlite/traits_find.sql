SELECT id FROM traits WHERE instance = :instance AND hash = :hash;
