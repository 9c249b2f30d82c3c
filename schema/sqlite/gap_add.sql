INSERT INTO gap (target, cause, first_unix_ns, last_unix_ns, scrape_count)
SELECT id, :cause, :time_unix_ns, :time_unix_ns, 1
FROM target
WHERE service = :service AND instance = :instance AND kind = :kind;
