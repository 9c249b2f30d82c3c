DELETE FROM amendment
WHERE id <= (SELECT coalesce(min(amendment), 9223372036854775807) FROM shipment WHERE cluster <> 0);
