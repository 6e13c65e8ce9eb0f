-- One JSON object, shaped like engine.Table, for each relation that the current role may read.
WITH readable AS MATERIALIZED (
    SELECT c.oid, s.nspname, c.relname, c.relkind, c.reltuples, c.relchecks, c.relrowsecurity
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace s ON s.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
        AND s.nspname !~ '^(pg_|information_schema$|_timescaledb_)'
        AND has_schema_privilege(s.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')
        AND c.oid NOT IN (SELECT objid FROM pg_catalog.pg_depend WHERE classid = 'pg_catalog.pg_class'::regclass AND deptype = 'e')
), labels AS MATERIALIZED (
    -- The labels of each enum, also under the domains and arrays that are made of it.
    WITH RECURSIVE built(type, labels) AS (
        SELECT enumtypid, array_agg(enumlabel::text ORDER BY enumsortorder) FROM pg_catalog.pg_enum GROUP BY 1
        UNION ALL
        SELECT t.oid, b.labels FROM built b JOIN pg_catalog.pg_type t ON b.type = CASE WHEN t.typtype = 'd' THEN t.typbasetype ELSE t.typelem END
    )
    SELECT * FROM built
)
SELECT json_build_object(
    'schema', r.nspname,
    'name', r.relname,
    'sql_name', r.oid::regclass::text,
    'kind', CASE r.relkind WHEN 'v' THEN 'view' WHEN 'm' THEN 'materialized view' WHEN 'f' THEN 'foreign table' ELSE 'table' END,
    'comment', (SELECT description FROM pg_catalog.pg_description WHERE objoid = r.oid AND classoid = 'pg_catalog.pg_class'::regclass AND objsubid = 0),
    -- The estimate counts rows that row security hides.
    'rows', CASE WHEN r.reltuples > 0 AND NOT r.relrowsecurity THEN r.reltuples::int8 ELSE -1 END,
    'columns', (
        SELECT json_agg(json_build_object(
            'name', a.attname,
            'sql_name', quote_ident(a.attname),
            'type', CASE WHEN a.atttypid < 16384 THEN format_type(a.atttypid, a.atttypmod) ELSE (
                SELECT CASE t.typtype
                    WHEN 'e' THEN 'enum ' || format_type(t.oid, NULL)
                    WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod)
                    ELSE format_type(t.oid, a.atttypmod) END
                FROM pg_catalog.pg_type t WHERE t.oid = a.atttypid) END,
            'samples', CASE WHEN a.atttypid >= 16384 THEN (SELECT labels FROM labels WHERE type = a.atttypid)
                -- CHECK (column IN ('a', 'b')), as the server prints it
                WHEN r.relchecks > 0 THEN ARRAY(
                    SELECT replace(quoted[1], '''''', '''')
                    FROM pg_catalog.pg_constraint k, pg_catalog.pg_get_constraintdef(k.oid) definition,
                        regexp_matches(definition, $$'((?:[^']|'')*)'$$, 'g') quoted
                    WHERE k.conrelid = r.oid AND k.contype = 'c' AND k.conkey = ARRAY[a.attnum]
                        AND definition ~ '^CHECK \(+("[^"]+"|\w+)(\)::text)? = ANY \(+ARRAY\[''[^]]*\][^ ]*$') END,
            'comment', d.description,
            'nullable', NOT a.attnotnull) ORDER BY a.attnum)
        FROM pg_catalog.pg_attribute a
        LEFT JOIN pg_catalog.pg_description d ON d.objoid = r.oid AND d.classoid = 'pg_catalog.pg_class'::regclass AND d.objsubid = a.attnum
        WHERE a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped AND has_column_privilege(r.oid, a.attnum, 'SELECT')),
    'primary_key', (
        SELECT json_agg(a.attname ORDER BY array_position(k.conkey, a.attnum))
        FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = ANY (k.conkey)
        WHERE k.conrelid = r.oid AND k.contype = 'p'),
    'foreign_keys', (
        SELECT json_agg(json_build_object(
            'table', k.confrelid::regclass::text,
            'columns', ARRAY(SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.conrelid AND attnum = ANY (k.conkey) ORDER BY array_position(k.conkey, attnum)),
            'references', ARRAY(SELECT attname FROM pg_catalog.pg_attribute WHERE attrelid = k.confrelid AND attnum = ANY (k.confkey) ORDER BY array_position(k.confkey, attnum))
        ) ORDER BY k.conname)
        FROM pg_catalog.pg_constraint k WHERE k.conrelid = r.oid AND k.contype = 'f'))
FROM readable r
ORDER BY r.nspname, r.relname
