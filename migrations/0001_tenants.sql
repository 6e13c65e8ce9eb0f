-- +goose Up
-- Marks this database, so that it is refused as a source under any host name.
CREATE TABLE quern_store ();

CREATE TABLE service_plans (
    name   text PRIMARY KEY,
    limits jsonb NOT NULL -- a missing field takes its default
);
INSERT INTO service_plans VALUES
    ('default', '{}'),
    ('enterprise', '{"sandbox": "workspace", "memory_mb": 1024, "timeout_seconds": 120, "disk_mb": 512, "concurrent_runs": 16}');

CREATE TABLE tenants (
    id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    name          text NOT NULL UNIQUE,
    service_plan  text NOT NULL REFERENCES service_plans,
    allowed_hosts text[] NOT NULL DEFAULT '{}',
    created_at    timestamptz NOT NULL DEFAULT now()
);
INSERT INTO tenants (name, service_plan) VALUES ('default', 'default');

CREATE TABLE members (
    id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id     uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    email         text NOT NULL,
    role          text NOT NULL CHECK (role IN ('viewer', 'analyst', 'admin')),
    database_role text NOT NULL DEFAULT '',
    password_hash text NOT NULL,
    created_at    timestamptz NOT NULL DEFAULT now(),
    UNIQUE (tenant_id, email)
);

CREATE TABLE api_keys (
    id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id     uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    name          text NOT NULL,
    role          text NOT NULL CHECK (role IN ('viewer', 'analyst', 'admin')),
    database_role text NOT NULL DEFAULT '',
    operator      boolean NOT NULL DEFAULT false,
    prefix        text NOT NULL,
    hash          bytea NOT NULL UNIQUE,
    created_at    timestamptz NOT NULL DEFAULT now(),
    revoked_at    timestamptz
);
CREATE INDEX ON api_keys (tenant_id);

-- A row is a browser's cookie, or the token of a sign-in link that can be traded for one.
CREATE TABLE sessions (
    hash       bytea PRIMARY KEY,
    tenant_id  uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    member_id  uuid REFERENCES members ON DELETE CASCADE,
    key_id     uuid REFERENCES api_keys ON DELETE CASCADE,
    link       boolean NOT NULL,
    expires_at timestamptz NOT NULL,
    CHECK ((member_id IS NULL) <> (key_id IS NULL))
);

CREATE TABLE audit_log (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    actor     text NOT NULL,
    action    text NOT NULL,
    target    text NOT NULL,
    detail    text NOT NULL,
    at        timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON audit_log (tenant_id, id);

-- Kept apart from runs, so that deleting a conversation gives no tokens back.
CREATE TABLE usage (
    tenant_id uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    month     date NOT NULL,
    runs      bigint NOT NULL DEFAULT 0,
    tokens    bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, month)
);

CREATE TABLE refusals (
    tenant_id  uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    day        date NOT NULL,
    limit_name text NOT NULL,
    count      bigint NOT NULL,
    PRIMARY KEY (tenant_id, day, limit_name)
);

CREATE TABLE rate_windows (
    name    text PRIMARY KEY,
    ends_at timestamptz NOT NULL,
    count   integer NOT NULL
);
