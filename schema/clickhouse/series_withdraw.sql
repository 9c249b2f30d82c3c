INSERT INTO {database}.series
    (service, stream, source, id, first_unix_ns, last_unix_ns, is_deleted, version)
SELECT service, stream, source, id, first_unix_ns, last_unix_ns, toUInt8(1) AS deleted,
       toUInt64({version}) AS new_version
FROM {database}.series FINAL
WHERE NOT is_deleted AND {condition}
