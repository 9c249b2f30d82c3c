SELECT id FROM series
WHERE process = :process AND stream = :stream
  AND :time_unix_ns BETWEEN first_unix_ns AND expired_unix_ns;
