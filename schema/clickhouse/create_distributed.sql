-- The key sends every version of a row to one shard, where the newest replaces the others.
CREATE TABLE IF NOT EXISTS {database}.{table} {on_cluster} AS {database}.{table}{local}
ENGINE = Distributed({cluster}, {database_name}, '{table}{local}', {key})
