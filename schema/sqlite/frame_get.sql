SELECT line, file_offset, is_inlined, function, mapping, name, file, start_line
FROM frame
JOIN function ON function.id = frame.function
WHERE frame.id = :id;
