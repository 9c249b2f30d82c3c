-- One replica of each shard.
SELECT toInt64(sum(bytes_on_disk))
FROM cluster({cluster}, system, parts)
WHERE active AND database = {database_name}
