SELECT key, state, document FROM alert ORDER BY key;
