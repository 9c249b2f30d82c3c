-- A jump of the clock looks like a long run of missed scrapes.
DELETE FROM gap WHERE last_unix_ns > :now_unix_ns;
