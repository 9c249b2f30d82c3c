SELECT * FROM clock_jump ORDER BY from_unix_ns DESC;
