-- +goose Up
-- A report names its analyses with no foreign key: a part whose analysis is gone says so, and the others still show.
CREATE TABLE reports (
    tenant_id  uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner      text NOT NULL,
    name       text NOT NULL,
    layout     text NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant_id, name)
);

-- A run that fills a part of a report keeps its tables for this long, so that its figures can be clicked.
ALTER TABLE runs ADD keep_seconds integer;
