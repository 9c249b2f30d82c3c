SELECT id FROM process WHERE release = :release;
