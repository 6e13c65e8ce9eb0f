-- A version of the database's code, the time zone, and whether any table has row security.
-- The version changes whenever code that a query could reach is made, changed, renamed or dropped.
-- Objects below 16384 are built in, and a row's xmin changes with every update.
SELECT concat(count(*), ':', sum(hashtext(xmin::text))), current_setting('TimeZone'), EXISTS (SELECT FROM pg_catalog.pg_class WHERE relrowsecurity)
FROM (
    SELECT xmin FROM pg_catalog.pg_proc WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_rewrite WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_policy
    UNION ALL SELECT xmin FROM pg_catalog.pg_operator WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_cast WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_namespace WHERE oid >= 16384
    UNION ALL SELECT xmin FROM pg_catalog.pg_class WHERE oid = ANY (ARRAY(
        SELECT ev_class FROM pg_catalog.pg_rewrite WHERE oid >= 16384 UNION ALL SELECT polrelid FROM pg_catalog.pg_policy))
    UNION ALL SELECT xmin FROM pg_catalog.pg_type WHERE oid = ANY (ARRAY(SELECT contypid FROM pg_catalog.pg_constraint WHERE contypid >= 16384))
    UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE contypid >= 16384
) code
