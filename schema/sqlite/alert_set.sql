INSERT OR REPLACE INTO alert (key, state) VALUES (:key, :state);
