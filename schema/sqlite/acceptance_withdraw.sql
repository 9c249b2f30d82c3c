UPDATE acceptance
SET is_withdrawn = 1, time_unix_ns = max(time_unix_ns, :time_unix_ns), revision = :revision
WHERE service = :service AND release = :release AND NOT is_withdrawn;
