DELETE FROM gap WHERE last_unix_ns < :before_unix_ns;
