UPDATE meta
SET revision = :revision, last_snapshot = :last_snapshot, removal_count = :removal_count,
    unswept_count = :unswept_count;
