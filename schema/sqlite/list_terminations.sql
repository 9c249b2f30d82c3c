SELECT * FROM termination
WHERE service BETWEEN coalesce(:service, '') AND coalesce(:service, x'')
  AND time_unix_ns BETWEEN :since_unix_ns AND :until_unix_ns
ORDER BY time_unix_ns, service, instance, has_left_discovery;
