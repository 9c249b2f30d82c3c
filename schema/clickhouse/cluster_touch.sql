-- Says that a cluster does not exist even to a user who may not list them.
SELECT 1 FROM cluster({cluster}, system, one)
