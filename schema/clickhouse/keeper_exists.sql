-- The table exists only where a keeper is configured. system.tables would hide it from a user who
-- lacks a grant, where this fails.
EXISTS TABLE system.zookeeper
