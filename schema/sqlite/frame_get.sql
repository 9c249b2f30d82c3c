SELECT line, file_offset, is_inlined, function, mapping FROM frame WHERE id = :id;
