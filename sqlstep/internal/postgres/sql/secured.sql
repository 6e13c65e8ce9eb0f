-- The tables of which row security may hide rows from the current role, when it reads the relations whose schemas and
-- names are $1 and $2. An empty schema means the search path, and null lists mean all that the role may read.
WITH RECURSIVE me AS (
    SELECT oid FROM pg_catalog.pg_roles WHERE rolname = current_user
), reads(relation, reader) AS (
    SELECT c.oid, me.oid
    FROM me, unnest($1::text[], $2::text[]) AS w(schema, name)
    JOIN pg_catalog.pg_class c ON c.relname = w.name::name JOIN pg_catalog.pg_namespace s ON s.oid = c.relnamespace
    WHERE s.nspname = w.schema OR w.schema = '' AND pg_catalog.pg_table_is_visible(c.oid)
    UNION
    SELECT c.oid, me.oid
    FROM me, pg_catalog.pg_class c
    WHERE $2 IS NULL AND c.oid >= 16384 AND (c.relrowsecurity OR c.relkind = 'v')
        AND has_any_column_privilege(c.oid, 'SELECT') AND has_schema_privilege(c.relnamespace, 'USAGE')
    UNION
    -- A view reads as its owner, unless it is a security_invoker.
    SELECT d.refobjid, CASE WHEN EXISTS (
        SELECT FROM pg_catalog.pg_options_to_table(v.reloptions)
        WHERE CASE option_name WHEN 'security_invoker' THEN option_value::bool END) THEN me.oid ELSE v.relowner END
    FROM me, reads r
    JOIN pg_catalog.pg_class v ON v.oid = r.relation AND v.relkind = 'v'
    JOIN pg_catalog.pg_rewrite w ON w.ev_class = v.oid AND w.ev_type = '1'
    JOIN pg_catalog.pg_depend d ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND d.objid = w.oid
        AND d.refclassid = 'pg_catalog.pg_class'::regclass AND d.refobjid <> v.oid
)
SELECT DISTINCT c.oid::regclass::text
FROM reads JOIN pg_catalog.pg_class c ON c.oid = reads.relation JOIN pg_catalog.pg_roles r ON r.oid = reads.reader
WHERE c.relrowsecurity AND NOT r.rolsuper AND NOT r.rolbypassrls
    AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE'))
    -- Nothing is hidden if one policy admits every row and none restricts them.
    AND (
        SELECT bool_or(p.polpermissive AND admits_all) AND bool_and(p.polpermissive OR admits_all)
        FROM pg_catalog.pg_policy p, LATERAL (SELECT pg_catalog.pg_get_expr(p.polqual, p.polrelid) = 'true') AS q(admits_all)
        WHERE p.polrelid = c.oid AND p.polcmd IN ('r', '*') AND p.polqual IS NOT NULL AND EXISTS (
            SELECT FROM unnest(p.polroles) AS grantee WHERE CASE grantee WHEN 0 THEN true ELSE pg_has_role(r.oid, grantee, 'USAGE') END)
    ) IS NOT TRUE
ORDER BY 1
