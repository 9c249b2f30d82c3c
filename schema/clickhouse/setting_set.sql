INSERT INTO {database}.setting (name, value, version) VALUES ({name}, {value}, {version})
