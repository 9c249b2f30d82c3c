SELECT file, build_id FROM mapping WHERE id = :id;
