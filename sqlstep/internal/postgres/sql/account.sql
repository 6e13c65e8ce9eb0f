-- Whether the account can write, and whether it can read anything.
SELECT
    coalesce(bool_or(c.relkind IN ('r', 'p') AND (
        has_table_privilege(session_user, c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(session_user, c.oid, 'INSERT, UPDATE'))), false),
    coalesce(bool_or(has_any_column_privilege(c.oid, 'SELECT') AND has_schema_privilege(c.relnamespace, 'USAGE')), false)
FROM pg_catalog.pg_class c
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
