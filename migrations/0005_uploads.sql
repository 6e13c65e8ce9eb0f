-- +goose Up
-- A file in a source of uploads. Its blob is the original, which is kept so that a correction can read it again.
CREATE TABLE uploads (
    id          uuid PRIMARY KEY REFERENCES blobs ON DELETE CASCADE,
    source_id   uuid NOT NULL REFERENCES sources ON DELETE CASCADE,
    filename    text NOT NULL,
    tables      json NOT NULL,
    warnings    json NOT NULL,
    corrections json NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    UNIQUE (source_id, filename)
);

-- A table that an upload gave. Its blob is Parquet.
CREATE TABLE upload_tables (
    id        uuid PRIMARY KEY REFERENCES blobs ON DELETE CASCADE,
    upload_id uuid NOT NULL REFERENCES uploads ON DELETE CASCADE,
    source_id uuid NOT NULL,
    name      text NOT NULL,
    UNIQUE (source_id, name)
);
CREATE INDEX ON upload_tables (upload_id);
