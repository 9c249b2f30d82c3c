-- For a user who may not read system.parts. Old servers lack this column, but have no grants.
SELECT toInt64(ifNull(sum(total_bytes), 0)) FROM system.tables WHERE database = {database_name}
