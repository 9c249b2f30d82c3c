SELECT state FROM alert WHERE key = :key;
