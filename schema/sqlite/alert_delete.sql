DELETE FROM alert WHERE key = :key;
