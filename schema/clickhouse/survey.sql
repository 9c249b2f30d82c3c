-- The tables that the server at the URL has.
SELECT toInt64(countIf(name = 'setting')),
       toInt64(countIf(name = 'setting_local')),
       toInt64(countIf(name = 'setting_local' AND engine LIKE 'Replicated%'))
FROM system.tables
WHERE database = {database_name}
