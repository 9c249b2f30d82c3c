SELECT stream, start_unix_ns FROM {database}.block WHERE tier = 0 AND id = {id} LIMIT 1
