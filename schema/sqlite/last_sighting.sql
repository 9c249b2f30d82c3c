SELECT max(last_unix_ns) FROM process;
