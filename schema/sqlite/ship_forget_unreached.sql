-- A destination that never answered, and is no longer asked for, was a slip.
DELETE FROM shipment WHERE cluster = 0 AND destination <> :destination;
