INSERT INTO notification (receiver, time_unix_ns, document)
VALUES (:receiver, :time_unix_ns, :document);
