SELECT id FROM instance WHERE hash = :hash;
