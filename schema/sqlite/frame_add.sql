INSERT INTO frame (function, line, is_inlined, mapping, file_offset)
VALUES (:function, :line, :is_inlined, :mapping, CASE WHEN :is_unnamed THEN :file_offset END);
