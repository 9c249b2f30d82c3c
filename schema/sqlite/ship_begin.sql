-- A cluster that is new to this store needs everything, and no amendments to what it never had.
REPLACE INTO shipment (destination, revision, snapshot, cluster, amendment)
SELECT :destination, 0, 0, :cluster, (SELECT coalesce(max(id), 0) FROM amendment)
WHERE NOT EXISTS (SELECT 1 FROM shipment WHERE cluster = :cluster);
