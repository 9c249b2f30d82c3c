SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema) AS has_tables
FROM pragma_application_id, pragma_user_version;
