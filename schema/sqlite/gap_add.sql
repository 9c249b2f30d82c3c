INSERT INTO gap (target, cause, first_unix_ns, last_unix_ns, scrape_count)
SELECT id, :cause, :first_unix_ns, :last_unix_ns, :scrape_count
FROM target
WHERE service = :service AND instance = :instance AND kind = :kind;
