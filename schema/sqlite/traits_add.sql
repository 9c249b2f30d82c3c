INSERT INTO traits (instance, hash, executable, load_address, started_unix_ns, found_release,
                    found_source, request_counter)
VALUES (:instance, :hash, :executable, :load_address, :started_unix_ns, :found_release,
        :found_source, :request_counter);
