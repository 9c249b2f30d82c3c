UPDATE shipment
SET revision = :revision, snapshot = :snapshot, amendment = :amendment,
    bucket_revision = :bucket_revision, bucket = :bucket, complete_unix_ns = :complete_unix_ns
WHERE destination = :destination;
