-- +goose Up
-- The models that the operator has connected. A service plan's limits name one.
CREATE TABLE models (
    name       text PRIMARY KEY,
    settings   jsonb NOT NULL,
    sealed_key bytea,
    revision   uuid NOT NULL DEFAULT gen_random_uuid() -- new at each save, so that it tells of a new key too
);

ALTER TABLE usage ADD COLUMN cost numeric NOT NULL DEFAULT 0;
