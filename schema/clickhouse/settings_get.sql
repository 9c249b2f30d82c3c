SELECT name, value FROM {database}.setting FINAL
