SELECT page_count * page_size AS size_bytes, freelist_count AS free_page_count
FROM pragma_page_count, pragma_page_size, pragma_freelist_count;
