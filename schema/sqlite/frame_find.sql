SELECT id FROM frame
WHERE function = :function
  AND coalesce(file_offset, line) = CASE WHEN :is_unnamed THEN :file_offset ELSE :line END
  AND (+line, +is_inlined, +mapping, file_offset IS NOT NULL)
      IS (:line, :is_inlined, :mapping, :is_unnamed);
