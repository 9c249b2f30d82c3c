-- Changes no row unless the target's last scrape failed for the same cause.
UPDATE gap
SET last_unix_ns = max(last_unix_ns, :time_unix_ns), scrape_count = scrape_count + 1
WHERE cause = :cause
  AND id = (SELECT (SELECT max(id) FROM gap WHERE target = target.id)
            FROM target
            WHERE service = :service AND instance = :instance AND kind = :kind
              AND failing_count > 0);
