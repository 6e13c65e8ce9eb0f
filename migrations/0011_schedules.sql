-- +goose Up
-- A schedule runs as member_id, as key_id or as the operator, and sends an analysis, a report or a metric of source_id.
-- Each of those turns null when its row goes, which stops the schedule: a later one of the same name is not the same.
-- subject_tenant repeats tenant_id, as a foreign key sets all of its columns to null.
CREATE TABLE schedules (
    id             uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id      uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name           text NOT NULL,
    owner          text NOT NULL,
    owner_name     text NOT NULL,
    member_id      uuid REFERENCES members ON DELETE SET NULL,
    key_id         uuid REFERENCES api_keys ON DELETE SET NULL,
    operator       boolean NOT NULL,
    subject_tenant uuid,
    analysis       text,
    report         text,
    source_id      uuid REFERENCES sources ON DELETE SET NULL,
    definition     text NOT NULL,
    sealed_to      bytea NOT NULL,
    next_at        timestamptz, -- null while it is paused
    alert_state    text NOT NULL DEFAULT '', -- what the last check found; empty if all was well
    failure_told   boolean NOT NULL DEFAULT false,
    updated_at     timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, name),
    FOREIGN KEY (subject_tenant, analysis) REFERENCES analyses (tenant_id, name) ON DELETE SET NULL,
    FOREIGN KEY (subject_tenant, report) REFERENCES reports (tenant_id, name) ON DELETE SET NULL
);
CREATE INDEX ON schedules (next_at);

CREATE TABLE deliveries (
    id          uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    seq         bigint GENERATED ALWAYS AS IDENTITY,
    tenant_id   uuid NOT NULL,
    schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
    cause       text NOT NULL CHECK (cause IN ('schedule', 'manual', 'test')),
    due_at      timestamptz NOT NULL,
    status      text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'sent', 'skipped', 'failed')),
    detail      text NOT NULL DEFAULT '',
    receipts    jsonb NOT NULL DEFAULT '[]',
    content     bytea, -- what each try sends, from when it is made until the delivery ends
    attempts    integer NOT NULL DEFAULT 0,
    try_at      timestamptz NOT NULL DEFAULT now(), -- of the next try, or of the one that replica_id is making
    replica_id  uuid,
    finished_at timestamptz
);
CREATE INDEX ON deliveries (schedule_id, seq);
CREATE INDEX ON deliveries (try_at) WHERE status = 'pending';

CREATE TABLE mail_domains (
    tenant_id uuid PRIMARY KEY REFERENCES tenants ON DELETE CASCADE,
    domains   text[] NOT NULL
);

-- A schedule's runs have the owner 'schedule:ID', and are removed soon after they end.
CREATE INDEX ON runs (finished_at) WHERE owner LIKE 'schedule:%';
