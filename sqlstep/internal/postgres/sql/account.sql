-- Whether the account can write, whether it can read anything, and how many tables have row security.
SELECT
    coalesce(bool_or(c.relkind IN ('r', 'p') AND (
        has_table_privilege(session_user, c.oid, 'DELETE, TRUNCATE') OR has_any_column_privilege(session_user, c.oid, 'INSERT, UPDATE'))), false),
    coalesce(bool_or(has_any_column_privilege(c.oid, 'SELECT') AND has_schema_privilege(c.relnamespace, 'USAGE')), false),
    count(*) FILTER (WHERE c.relrowsecurity)
FROM pg_catalog.pg_class c
WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
