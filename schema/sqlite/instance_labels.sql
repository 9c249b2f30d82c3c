SELECT key, value FROM instance_label WHERE instance = :instance ORDER BY key;
