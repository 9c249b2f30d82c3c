UPDATE series SET expired_unix_ns = max(expired_unix_ns, :until_unix_ns) WHERE id = :id;
