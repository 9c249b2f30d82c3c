INSERT INTO {database}.block
    (stream, tier, start_unix_ns, source, id, first_unix_ns, last_unix_ns, is_deleted, version)
SELECT stream, tier, start_unix_ns, source, id, first_unix_ns, last_unix_ns, toUInt8(1) AS deleted,
       toUInt64({version}) AS new_version
FROM {database}.block FINAL
WHERE NOT is_deleted AND {condition}
