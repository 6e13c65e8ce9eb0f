-- The code behind some names: (position of the name, language, volatile, built in, text), and then the
-- schema, name and extension of the function that the code belongs to.
-- $1, $2 and $3 hold their kinds, schemas and names. An empty schema means any.
WITH wanted AS (
    SELECT n, kind, name::name, CASE WHEN schema NOT IN ('', 'pg_temp') THEN
        coalesce((SELECT oid FROM pg_catalog.pg_namespace WHERE nspname = schema::name), 0) END AS namespace
    FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS w(kind, schema, name, n)
), functions AS (
    SELECT w.n, w.kind, p.*
    FROM wanted w JOIN pg_catalog.pg_proc p ON p.proname = w.name AND p.pronamespace = coalesce(w.namespace, p.pronamespace)
    WHERE p.prokind <> 'p' AND p.prorettype <> 'pg_catalog.trigger'::regtype AND (
        w.kind IN ('function', 'operator function')
        OR w.kind IN ('value field', 'row field') AND p.pronargs >= 1 AND p.pronargs - p.pronargdefaults <= 1 AND (
            w.kind = 'value field' OR p.provariadic <> 0 OR EXISTS (
                SELECT FROM pg_catalog.pg_type t WHERE t.oid = p.proargtypes[0] AND t.typtype IN ('c', 'd', 'p') AND t.typname <> 'internal')))
), relations AS (
    SELECT w.n, c.oid, c.relkind, c.relrowsecurity
    FROM wanted w JOIN pg_catalog.pg_class c ON c.relname = w.name AND c.relnamespace = coalesce(w.namespace, c.relnamespace)
    WHERE w.kind = 'relation'
), types AS (
    SELECT w.n, t.oid, t.typbasetype, t.typelem, t.typrelid
    FROM wanted w JOIN pg_catalog.pg_type t ON t.typname = w.name AND t.typnamespace = coalesce(w.namespace, t.typnamespace)
    -- A cast may be written as a call.
    WHERE w.kind = 'type' OR w.kind IN ('function', 'value field') AND t.typtype = 'd'
), called(n, owner, function) AS (
    SELECT f.n, f.oid, unnest(ARRAY[a.aggtransfn, a.aggfinalfn, a.aggcombinefn, a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]::oid[])
    FROM functions f JOIN pg_catalog.pg_aggregate a ON a.aggfnoid = f.oid WHERE f.oid >= 16384
    UNION
    SELECT t.n, NULL, c.castfunc FROM types t JOIN pg_catalog.pg_cast c ON c.casttarget = t.oid WHERE c.oid >= 16384
), queries(n, owner, text) AS (
    SELECT n, NULL::oid, pg_catalog.pg_get_viewdef(oid) FROM relations WHERE relkind = 'v'
    UNION ALL
    SELECT r.n, NULL, 'SELECT ' || pg_catalog.pg_get_expr(p.polqual, p.polrelid)
    FROM relations r JOIN pg_catalog.pg_policy p ON p.polrelid = r.oid WHERE r.relrowsecurity AND p.polcmd IN ('r', '*')
    UNION ALL
    SELECT n, oid, 'SELECT ' || pg_catalog.pg_get_expr(proargdefaults, 0) FROM functions WHERE oid >= 16384 AND pronargdefaults > 0
    UNION ALL
    SELECT t.n, NULL, 'SELECT ' || pg_catalog.pg_get_expr(c.conbin, 0)
    FROM types t JOIN pg_catalog.pg_constraint c ON c.contypid = t.oid WHERE c.contype = 'c'
    UNION ALL
    SELECT t.n, NULL, 'SELECT NULL::' || pg_catalog.format_type(part, NULL)
    FROM types t, unnest(ARRAY[t.typbasetype, t.typelem] || ARRAY(SELECT atttypid FROM pg_catalog.pg_attribute WHERE attrelid = t.typrelid)) part
    WHERE part >= 16384
    UNION ALL
    -- Of an operator's types only domains are followed, for their checks.
    SELECT f.n, f.oid, 'SELECT NULL::' || pg_catalog.format_type(part, NULL)
    FROM functions f, unnest(f.proargtypes::oid[] || f.prorettype) part
    WHERE part >= 16384 AND (f.kind <> 'operator function' OR EXISTS (
        SELECT FROM pg_catalog.pg_type t WHERE t.typtype = 'd' AND part IN (t.oid, t.typarray)))
    UNION ALL
    SELECT c.n, c.owner, format('SELECT %s.%I()', p.pronamespace::regnamespace, p.proname)
    FROM called c JOIN pg_catalog.pg_proc p ON p.oid = c.function
), code(n, owner, language, volatile, text) AS (
    SELECT f.n, f.oid, l.lanname::text, f.provolatile = 'v',
        CASE WHEN f.oid >= 16384 AND l.lanname IN ('sql', 'plpgsql') THEN pg_catalog.pg_get_functiondef(f.oid) ELSE f.proname::text END
    FROM functions f JOIN pg_catalog.pg_language l ON l.oid = f.prolang
    UNION ALL
    SELECT w.n, o.oprcode::oid, 'operator function', false, ''
    FROM wanted w JOIN pg_catalog.pg_operator o ON o.oprname = w.name WHERE w.kind = 'operator' AND o.oid >= 16384
    UNION ALL
    SELECT n, owner, 'query', false, text FROM queries
)
SELECT c.n, c.language, c.volatile, c.owner < 16384, c.text, s.nspname::text, p.proname::text, (
    SELECT e.extname::text FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_extension e ON e.oid = d.refobjid
    WHERE d.classid = 'pg_catalog.pg_proc'::regclass AND d.objid = p.oid AND d.deptype = 'e')
FROM code c LEFT JOIN pg_catalog.pg_proc p ON p.oid = c.owner LEFT JOIN pg_catalog.pg_namespace s ON s.oid = p.pronamespace
