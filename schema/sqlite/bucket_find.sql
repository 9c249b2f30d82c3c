SELECT * FROM bucket
WHERE series = :series AND parent IS :parent AND start_unix_ns = :start_unix_ns AND tier = :tier;
