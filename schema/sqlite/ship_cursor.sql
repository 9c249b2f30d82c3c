SELECT shipment.*, source, version, meta.revision AS store_revision, last_snapshot
FROM shipment, shipper, meta
WHERE destination = :destination;
