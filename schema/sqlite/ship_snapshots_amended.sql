SELECT * FROM snapshot
WHERE stream = :stream AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns AND +id <= :last_id;
