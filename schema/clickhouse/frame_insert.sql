INSERT INTO {database}.frame
    (hash, function, file, start_line, line, is_inlined, is_unnamed, file_offset, has_mapping,
     mapping_file, build_id)
