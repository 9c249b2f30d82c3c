SELECT id, landmarks FROM executable WHERE family = :family ORDER BY id DESC;
