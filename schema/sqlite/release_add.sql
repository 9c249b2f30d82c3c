INSERT INTO release (service, name) VALUES (:service, :name);
