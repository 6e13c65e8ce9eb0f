-- Changes whenever code that a query could reach is made, changed, renamed or dropped.
-- Objects below 16384 are built in, and a row's xmin changes with every update.
SELECT concat(count(*), ':', sum(hashtext(xmin::text)))
FROM (
    SELECT xmin FROM pg_catalog.pg_proc WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_rewrite WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_policy
    UNION ALL SELECT xmin FROM pg_catalog.pg_operator WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_cast WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_namespace WHERE oid >= 16384
    -- Renaming a table or view renames its row type.
    UNION ALL SELECT xmin FROM pg_catalog.pg_type WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE contypid >= 16384
) code
