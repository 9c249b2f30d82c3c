SELECT name, key, content FROM release CROSS JOIN digest ON digest.release = release.id
WHERE service = :service;
