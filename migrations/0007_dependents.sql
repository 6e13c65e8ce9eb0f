-- +goose Up
-- A key of scope 'saved' is an owner of its own, 'key:ID', so it cannot read the runs of the tenant's other keys.
ALTER TABLE api_keys ADD scope text NOT NULL DEFAULT '' CHECK (scope IN ('', 'saved'));

-- source_id has no foreign key, as it must outlive its source. A deleted conversation is emptied and loses its owner,
-- and its row stays for as long as the statistics on limits look back.
ALTER TABLE conversations ADD source_id uuid, ADD deleted_at timestamptz;
CREATE INDEX ON conversations (deleted_at) WHERE deleted_at IS NOT NULL;
UPDATE conversations c SET source_id = coalesce(
    (SELECT id FROM sources WHERE tenant_id = c.tenant_id AND name = c.source AND created_at <= c.updated_at), gen_random_uuid())
WHERE source <> '';

ALTER TABLE runs
    ADD notice text NOT NULL DEFAULT '',
    ADD feedback_sender text NOT NULL DEFAULT '',
    ADD feedback_handled boolean NOT NULL DEFAULT false,
    ADD promoted boolean NOT NULL DEFAULT false;
UPDATE runs r SET feedback_sender = coalesce((SELECT email FROM members WHERE 'member:' || id = r.owner), '') WHERE feedback <> '';

ALTER TABLE events ADD notice text, DROP CONSTRAINT events_kind_check;

-- Failed runs by cause. Kept apart from runs, so that deleting those rewrites no usage.
CREATE TABLE failures (
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    month     date NOT NULL,
    class     text NOT NULL,
    count     bigint NOT NULL,
    PRIMARY KEY (tenant_id, month, class)
);
INSERT INTO failures
SELECT tenant_id, date_trunc('month', created_at AT TIME ZONE 'UTC')::date, error_class, count(*)
FROM runs WHERE error_class IS NOT NULL GROUP BY 1, 2, 3;

-- A table that a source of uploads once had, so that a query that still names it can be told where it went.
CREATE TABLE removed_tables (
    source_id  uuid NOT NULL REFERENCES sources ON DELETE CASCADE,
    name       text NOT NULL,
    filename   text NOT NULL,
    removed_by text NOT NULL,
    removed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (source_id, name)
);

-- A blob can also be a file that a saved analysis reads.
ALTER TABLE blobs ADD analysis text, ADD FOREIGN KEY (tenant_id, analysis) REFERENCES analyses ON DELETE CASCADE;
CREATE INDEX ON blobs (tenant_id, analysis) WHERE analysis IS NOT NULL;

-- What the operator did to a tenant belongs in that tenant's log. The target has the tenant's name, percent-encoded.
UPDATE audit_log a SET tenant_id = t.id FROM tenants t
WHERE a.target LIKE '/v1/admin/tenants/%' AND convert_to(t.name, 'UTF8') = (
    SELECT string_agg(CASE WHEN length(piece[1]) = 3 THEN decode(substr(piece[1], 2), 'hex') ELSE convert_to(piece[1], 'UTF8') END, '' ORDER BY n)
    FROM regexp_matches(split_part(a.target, '/', 5), '%[0-9A-Fa-f]{2}|.', 'g') WITH ORDINALITY pieces (piece, n)
);
