DELETE FROM change WHERE snapshot = :snapshot;
