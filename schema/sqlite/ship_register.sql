INSERT OR IGNORE INTO shipment (destination, revision, snapshot) VALUES (:destination, 0, 0);
