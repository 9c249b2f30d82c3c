SELECT * FROM target ORDER BY service, instance, kind;
