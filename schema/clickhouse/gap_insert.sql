INSERT INTO {database}.gap
    (service, instance, kind, cause, first_unix_ns, last_unix_ns, scrape_count, source, version)
