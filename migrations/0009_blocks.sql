-- +goose Up
-- Like the chart, a run's blocks hold data: they expire with its tables, and a follow-up leaves them unread.
ALTER TABLE runs ADD blocks text;
