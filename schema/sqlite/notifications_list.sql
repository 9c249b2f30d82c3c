SELECT id, time_unix_ns, document, (SELECT count(*) FROM notification WHERE receiver = :receiver) AS total
FROM notification WHERE receiver = :receiver ORDER BY id LIMIT :count;
