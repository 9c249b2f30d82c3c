INSERT OR REPLACE INTO instance_label (instance, key, value) VALUES (:instance, :key, :value);
