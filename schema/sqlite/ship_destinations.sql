SELECT destination, complete_unix_ns,
       (SELECT count(*) FROM snapshot WHERE id > shipment.snapshot) AS waiting_count
FROM shipment
ORDER BY destination;
