-- +goose Up
-- A blob is bytes of any size. It goes with the conversation or the source that it belongs to.
CREATE TABLE blobs (
    id              uuid PRIMARY KEY,
    tenant_id       uuid NOT NULL REFERENCES tenants ON DELETE CASCADE,
    owner           text NOT NULL,
    conversation_id uuid REFERENCES conversations ON DELETE CASCADE,
    source_id       uuid REFERENCES sources ON DELETE CASCADE,
    size            bigint NOT NULL,
    sha256          text NOT NULL
);
CREATE INDEX ON blobs (conversation_id);
CREATE INDEX ON blobs (source_id);

CREATE TABLE blob_chunks (
    blob_id  uuid NOT NULL REFERENCES blobs ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED,
    position integer NOT NULL,
    data     bytea NOT NULL,
    PRIMARY KEY (blob_id, position)
);
ALTER TABLE blob_chunks ALTER data SET STORAGE EXTERNAL;

-- One version of a conversation's file. `current` ones make up the working directory; `kept` ones outlive it.
CREATE TABLE files (
    id              uuid PRIMARY KEY REFERENCES blobs ON DELETE CASCADE,
    tenant_id       uuid NOT NULL,
    owner           text NOT NULL,
    conversation_id uuid NOT NULL,
    path            text NOT NULL,
    current         boolean NOT NULL,
    kept            boolean NOT NULL
);
CREATE UNIQUE INDEX ON files (conversation_id, path) WHERE current;
