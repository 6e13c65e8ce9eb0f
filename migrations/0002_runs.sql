-- +goose Up
-- `owner` is 'member:ID', or 'keys:DATABASE_ROLE' for all of a tenant's keys that have that database role.
-- Columns of type text that hold JSON do so because jsonb refuses the NUL that a cell or a program's output may have.

CREATE TABLE sources (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id  uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner      text NOT NULL,
    name       text NOT NULL,
    engine     text NOT NULL,
    shown_url  text NOT NULL DEFAULT '',
    sealed_url bytea,
    trusted    boolean NOT NULL DEFAULT false, -- the operator supplied the URL
    private    boolean NOT NULL DEFAULT false,
    warnings   text[] NOT NULL DEFAULT '{}',
    knowledge  text NOT NULL DEFAULT '{}',
    version    bigint NOT NULL DEFAULT 1, -- raised to make every replica connect and read the catalog anew
    created_at timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name)
);

CREATE TABLE replicas (
    id          uuid PRIMARY KEY,
    seen_at     timestamptz NOT NULL,
    heard_since timestamptz NOT NULL -- the start of its unbroken series of heartbeats
);

CREATE TABLE conversations (
    id                 uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id          uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner              text NOT NULL,
    title              text NOT NULL DEFAULT '',
    source             text NOT NULL DEFAULT '',
    shared             boolean NOT NULL DEFAULT false,
    sandbox_replica    uuid,
    sandbox_expires_at timestamptz,
    files_expire_at    timestamptz,
    created_at         timestamptz NOT NULL DEFAULT now(),
    updated_at         timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON conversations (tenant_id, updated_at, id);
CREATE INDEX ON conversations (files_expire_at) WHERE files_expire_at IS NOT NULL;

CREATE TABLE runs (
    id               uuid PRIMARY KEY,
    seq              bigint GENERATED ALWAYS AS IDENTITY,
    tenant_id        uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner            text NOT NULL,
    conversation_id  uuid REFERENCES conversations ON DELETE CASCADE,
    thread_id        uuid NOT NULL, -- its conversation, or else the first of the runs that continue one another
    question         text NOT NULL, -- for search
    request          text NOT NULL,
    service_plan     text NOT NULL,
    limits           jsonb NOT NULL,
    idempotency_key  text,
    fingerprint      text NOT NULL,
    status           text NOT NULL DEFAULT 'queued',
    outcome          text,
    error_class      text,
    turns            jsonb NOT NULL DEFAULT '[]',
    last_event       integer NOT NULL DEFAULT 0,
    replica_id       uuid,
    cancel_requested boolean NOT NULL DEFAULT false,
    replaced         boolean NOT NULL DEFAULT false,
    results_expired  boolean NOT NULL DEFAULT false,
    feedback         text NOT NULL DEFAULT '',
    feedback_comment text NOT NULL DEFAULT '',
    created_at       timestamptz NOT NULL DEFAULT now(),
    admitted_at      timestamptz,
    started_at       timestamptz,
    finished_at      timestamptz
);
CREATE UNIQUE INDEX ON runs (tenant_id, owner, idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX ON runs (conversation_id, seq) WHERE conversation_id IS NOT NULL;
CREATE INDEX ON runs (tenant_id, seq) WHERE finished_at IS NULL;
CREATE INDEX ON runs (tenant_id, seq) WHERE feedback <> '';
CREATE INDEX ON runs (tenant_id, finished_at) WHERE finished_at IS NOT NULL AND NOT results_expired;
CREATE INDEX ON runs (thread_id, seq);
CREATE INDEX ON runs (tenant_id, owner, seq);
CREATE INDEX ON runs (created_at);

CREATE TABLE steps (
    id           uuid PRIMARY KEY,
    run_id       uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    tenant_id    uuid NOT NULL,
    owner        text NOT NULL,
    position     integer NOT NULL,
    name         text NOT NULL,
    kind         text NOT NULL,
    error_class  text,
    duration_ms  double precision NOT NULL,
    peak_memory  bigint NOT NULL,
    output_bytes bigint NOT NULL,
    row_count    bigint,
    truncated    boolean NOT NULL,
    body         text NOT NULL,
    parquet      bytea
);
ALTER TABLE steps ALTER parquet SET STORAGE EXTERNAL; -- it is compressed already
CREATE INDEX ON steps (run_id, position);

CREATE TABLE events (
    run_id    uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
    seq       integer NOT NULL,
    tenant_id uuid NOT NULL,
    owner     text NOT NULL,
    kind      text NOT NULL CHECK (kind IN ('run_started', 'step_started', 'step_ended', 'turn', 'run_ended')),
    step_id   uuid,
    turn      jsonb,
    PRIMARY KEY (run_id, seq)
);
