-- +goose Up
CREATE TABLE analyses (
    tenant_id  uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner      text NOT NULL,
    name       text NOT NULL,
    definition text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, name)
);

CREATE TABLE skills (
    tenant_id   uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner       text NOT NULL,
    name        text NOT NULL,
    description text NOT NULL,
    files       text NOT NULL, -- JSON: path to text
    updated_at  timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, name)
);
