-- A mutation: it runs in the background, on the rows that exist now.
ALTER TABLE {database}.{table}{local} {on_cluster} DELETE WHERE {condition}
