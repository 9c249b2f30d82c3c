-- If somebody has turned auto_vacuum off, free pages cannot be given back. They are then room for
-- later rows, and no reason to delete more.
SELECT (page_count - freelist_count * (auto_vacuum <> 2)) * page_size AS size_bytes,
       freelist_count * (auto_vacuum = 2) AS free_page_count,
       (page_count - freelist_count) * page_size AS used_bytes,
       (SELECT count(*) FROM sqlite_schema WHERE rootpage) * page_size + 32768 AS empty_bytes
FROM pragma_page_count, pragma_page_size, pragma_freelist_count, pragma_auto_vacuum;
