-- +goose Up
-- sign_on is how a member stands with the provider; see store.Standing. groups are those that it last named, at vouched_at.
ALTER TABLE members
    ADD sign_on    text NOT NULL DEFAULT '' CHECK (sign_on IN ('', 'linked', 'groups', 'suspended')),
    ADD issuer     text,
    ADD subject    text,
    ADD groups     text[] NOT NULL DEFAULT '{}',
    ADD vouched_at timestamptz,
    ADD UNIQUE (issuer, subject, tenant_id);
CREATE INDEX ON members (email);

ALTER TABLE sessions ADD signed_on boolean NOT NULL DEFAULT false;

CREATE TABLE sign_on_settings (passwords boolean NOT NULL);
INSERT INTO sign_on_settings VALUES (true);

CREATE TABLE group_rules (
    position      integer PRIMARY KEY,
    group_name    text NOT NULL,
    tenant_id     uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    role          text NOT NULL CHECK (role IN ('viewer', 'analyst', 'admin')),
    database_role text NOT NULL
);

-- A browser that has left for the provider. It may come back to any replica, once.
CREATE TABLE sign_on_attempts (
    hash       bytea PRIMARY KEY,
    nonce      text NOT NULL,
    verifier   text NOT NULL,
    expires_at timestamptz NOT NULL
);
