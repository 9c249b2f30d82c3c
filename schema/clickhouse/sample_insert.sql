INSERT INTO {database}.sample
    (stream, tier, quarter, is_counter, metric, chunk, first_unix_ns, last_unix_ns, source, content,
     is_kept, sites, amounts, version)
