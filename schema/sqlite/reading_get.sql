SELECT * FROM reading WHERE snapshot = :snapshot;
