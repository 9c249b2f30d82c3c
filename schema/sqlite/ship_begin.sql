-- A cluster that is new to this store needs everything.
REPLACE INTO shipment (destination, revision, snapshot, cluster)
SELECT :destination, 0, 0, :cluster
WHERE NOT EXISTS (SELECT 1 FROM shipment WHERE cluster = :cluster);
