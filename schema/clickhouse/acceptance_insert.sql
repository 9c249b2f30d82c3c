INSERT INTO {database}.acceptance
    (service, release, reason, excuses_leaks, time_unix_ns, is_withdrawn, source, version)
