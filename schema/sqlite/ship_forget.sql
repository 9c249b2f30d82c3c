DELETE FROM shipment WHERE destination = :destination RETURNING 1;
