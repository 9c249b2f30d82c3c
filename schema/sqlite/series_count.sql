SELECT snapshot_count FROM series WHERE id = :id;
