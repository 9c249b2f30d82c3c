INSERT OR REPLACE INTO alert (key, state, document) VALUES (:key, :state, :document);
