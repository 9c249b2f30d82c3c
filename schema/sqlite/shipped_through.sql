SELECT coalesce(min(snapshot), 9223372036854775807) FROM shipment;
