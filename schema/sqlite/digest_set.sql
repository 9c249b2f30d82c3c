REPLACE INTO digest (release, key, content)
SELECT id, :key, :content FROM release WHERE service = :service AND name = :release;
