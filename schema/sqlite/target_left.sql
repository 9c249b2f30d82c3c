UPDATE target SET left_unix_ns = :time_unix_ns
WHERE service = :service AND instance = :instance AND (:kind IS NULL OR kind = :kind)
  AND NOT left_unix_ns;
