SELECT hash, function, file, start_line, line, is_inlined, is_unnamed, file_offset, has_mapping,
       mapping_file, build_id
FROM {database}.frame
WHERE hash IN ({hashes})
ORDER BY hash
LIMIT 1 BY hash
