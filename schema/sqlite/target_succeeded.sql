INSERT INTO target (service, instance, kind, url, config_path, component, last_success_unix_ns,
                    last_error_unix_ns, success_count, error_count, failing_count)
VALUES (:service, :instance, :kind, :url, :config_path, :component, :time_unix_ns, 0, 1, 0, 0)
ON CONFLICT DO UPDATE
SET url = :url, config_path = :config_path, component = :component, left_unix_ns = 0,
    last_success_unix_ns = :time_unix_ns, success_count = success_count + 1, failing_count = 0;
