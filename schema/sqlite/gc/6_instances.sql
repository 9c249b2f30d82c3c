DELETE FROM instance WHERE NOT EXISTS (SELECT 1 FROM process WHERE instance = instance.id);
