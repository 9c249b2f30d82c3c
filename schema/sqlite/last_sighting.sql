SELECT max(last_unix_ns) FROM process WHERE last_unix_ns <= :until_unix_ns;
