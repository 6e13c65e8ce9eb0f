-- +goose Up
ALTER TABLE steps ADD cpu_ms double precision; -- null where it was not measured
