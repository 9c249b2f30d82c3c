SELECT packed FROM reading WHERE snapshot = :snapshot;
