-- Changes whenever a table, column, key, comment, grant or row policy does.
SELECT concat(count(*), ':', sum(hashtext(xmin::text)))
FROM (
    SELECT xmin FROM pg_catalog.pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't' AND NOT relispartition
    UNION ALL SELECT xmin FROM pg_catalog.pg_attribute WHERE attrelid >= 16384 AND attnum > 0 AND attrelid NOT IN (
        SELECT oid FROM pg_catalog.pg_class WHERE oid >= 16384 AND (relpersistence = 't' OR relispartition))
    UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE oid >= 16384 AND contype IN ('p', 'f', 'c')
    UNION ALL SELECT xmin FROM pg_catalog.pg_enum
    UNION ALL SELECT xmin FROM pg_catalog.pg_description WHERE objoid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_'
    UNION ALL SELECT xmin FROM pg_catalog.pg_rewrite WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_policy
    UNION ALL SELECT xmin FROM pg_catalog.pg_auth_members
) objects
