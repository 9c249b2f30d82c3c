INSERT OR REPLACE INTO mark (service, from_unix_ns, name) VALUES (:service, :from_unix_ns, :name);
