REPLACE INTO acceptance
    (service, release, reason, excuses_leaks, time_unix_ns, is_withdrawn, revision)
VALUES (:service, :release, :reason, :excuses_leaks, :time_unix_ns, 0, :revision);
