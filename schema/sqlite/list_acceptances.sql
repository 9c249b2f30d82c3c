SELECT * FROM acceptance
WHERE (:service IS NULL OR service = :service) AND NOT is_withdrawn
ORDER BY service, time_unix_ns, release;
