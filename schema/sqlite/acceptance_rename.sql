-- Copies an acceptance to a release's new name, unless a later one stands there.
INSERT INTO acceptance
    (service, release, reason, excuses_leaks, time_unix_ns, is_withdrawn, revision)
SELECT service, :name, reason, excuses_leaks, time_unix_ns, 0, :revision
FROM acceptance
WHERE service = :service AND release = :release AND NOT is_withdrawn
ON CONFLICT DO UPDATE
SET reason = excluded.reason, excuses_leaks = excluded.excuses_leaks,
    time_unix_ns = max(time_unix_ns, excluded.time_unix_ns), is_withdrawn = 0, revision = :revision
WHERE is_withdrawn OR time_unix_ns <= excluded.time_unix_ns;
