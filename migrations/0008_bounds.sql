-- +goose Up
-- A table of more than one chunk is in step_chunks, and table_bytes is its size. A smaller one stays in `parquet`.
-- A step's first rows are kept apart from its body, and a chart apart from its outcome, so that a follow-up can leave them unread.
ALTER TABLE steps ADD table_bytes bigint, ADD preview text;
CREATE TABLE step_chunks (
    step_id  uuid NOT NULL REFERENCES steps ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    position integer NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (step_id, position)
);
ALTER TABLE step_chunks ALTER data SET STORAGE EXTERNAL;

-- A body with very long rows loses its copy of them. They are read from the step's table when they are asked for.
UPDATE steps SET body = left(body, strpos(body, '"rows":[') + 7) || ']'
    || substring(right(body, 1000000) FROM '.*(,"row_count":\d+,"truncated":(?:true|false)\},"files":.*)$')
WHERE octet_length(body) > 1000000 AND octet_length(parquet) > 0 AND row_count > 0
    AND right(body, 1000000) ~ ',"row_count":\d+,"truncated":(?:true|false)\},"files":';

-- `polled` names the saved analysis whose result a program asked for. Runs with the same share_key give the same result,
-- which is served again for share_seconds. home_replica is the one that waits for a result which is not stored.
ALTER TABLE runs
    ADD chart text,
    ADD needs_model boolean NOT NULL DEFAULT true,
    ADD polled text,
    ADD share_key text,
    ADD share_seconds integer,
    ADD home_replica uuid;
CREATE INDEX ON runs (tenant_id, polled, seq) WHERE polled IS NOT NULL;
CREATE INDEX ON runs (tenant_id, share_key, seq) WHERE share_key IS NOT NULL AND NOT results_expired;
CREATE INDEX ON runs (created_at) WHERE owner = '' AND conversation_id IS NULL;

ALTER TABLE files ADD seq bigint GENERATED ALWAYS AS IDENTITY;
CREATE INDEX ON files (conversation_id, seq) WHERE NOT current;

-- A tenant's rows here add up to the bytes of its tables and files. Writers only append, so that they never wait for
-- each other, and the upkeep folds the rows into one.
CREATE TABLE stored_bytes (
    tenant_id uuid NOT NULL,
    bytes     bigint NOT NULL
);
CREATE INDEX ON stored_bytes (tenant_id);
INSERT INTO stored_bytes
SELECT tenant_id, sum(size) FROM (
    SELECT tenant_id, size FROM blobs UNION ALL SELECT tenant_id, octet_length(parquet) FROM steps WHERE parquet IS NOT NULL
) kept GROUP BY 1;

-- +goose StatementBegin
CREATE FUNCTION count_stored_bytes() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    change bigint;
BEGIN
    IF TG_TABLE_NAME = 'blobs' THEN
        change := coalesce(NEW.size, 0) - coalesce(OLD.size, 0);
    ELSE
        change := coalesce(NEW.table_bytes, octet_length(NEW.parquet), 0) - coalesce(OLD.table_bytes, octet_length(OLD.parquet), 0);
    END IF;
    IF change <> 0 THEN
        INSERT INTO stored_bytes VALUES (coalesce(NEW.tenant_id, OLD.tenant_id), change);
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER count_stored_bytes AFTER INSERT OR DELETE ON blobs FOR EACH ROW EXECUTE FUNCTION count_stored_bytes();
CREATE TRIGGER count_stored_bytes AFTER INSERT OR DELETE OR UPDATE OF parquet, table_bytes ON steps
    FOR EACH ROW EXECUTE FUNCTION count_stored_bytes();
