INSERT INTO reading
VALUES (:snapshot, :live_heap_bytes, :next_gc_bytes, :gogc_percent, :memory_limit_bytes, :rss_bytes,
        :goroutines, :gc_pause_count, :gc_pause_seconds, :gc_pause_max_seconds,
        :scheduler_wait_count, :scheduler_wait_seconds, :scheduler_wait_max_seconds);
