-- The same cluster, reached at another address.
UPDATE OR REPLACE shipment SET destination = :destination WHERE cluster = :cluster;
