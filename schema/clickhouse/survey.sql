-- What the server at the URL knows. system.zookeeper exists only where a keeper is configured.
SELECT toInt64(countIf(database = {database_name} AND name = 'setting')),
       toInt64(countIf(database = {database_name} AND name = 'setting_local')),
       toInt64(countIf(database = 'system' AND name = 'zookeeper'))
FROM system.tables
