// Package demo is a generated shop to try Quern on: its data, what a model should know about it,
// and ready plans that need no model.
package demo

import (
	"context"
	"crypto/sha256"
	"database/sql"
	_ "embed"
	"fmt"
	"io"
	"net/url"

	"github.com/lib/pq"

	"quern/internal/local"
)

// Name is the demo's name as a source, and its database's.
const Name = "demo"

const reader = "demo_reader"

//go:embed shop.sql
var shopSQL string

// incidentSQL is no part of the shop's version, so a shop that was generated without it keeps its rows, and the analyses
// saved on it their figures.
//
//go:embed incident.sql
var incidentSQL string

// Load generates the shop unless the server has this version of it, and returns a URL that can
// only read it. Progress may be nil.
func Load(ctx context.Context, server *local.PostgresServer, progress io.Writer) (readOnlyURL string, err error) {
	if err := server.EnsureDatabase(ctx, Name); err != nil {
		return "", err
	}
	address, err := url.Parse(server.URL(Name))
	if err != nil {
		return "", err
	}
	// Derived, so that all processes that share the server agree on it.
	password := fmt.Sprintf("%x", sha256.Sum256([]byte(reader+address.User.String())))[:32]
	if err := load(ctx, address.String(), password, progress); err != nil {
		return "", fmt.Errorf("load the demo shop: %w", err)
	}
	address.User = url.UserPassword(reader, password)
	return address.String(), nil
}

// load works in one transaction, so that an interrupted load leaves nothing.
func load(ctx context.Context, ownerURL, password string, progress io.Writer) error {
	db, err := sql.Open("postgres", ownerURL)
	if err != nil {
		return err
	}
	defer db.Close() //nolint:errcheck // The transaction has ended.
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // Does nothing after Commit.
	if _, err := tx.ExecContext(ctx, "SELECT pg_advisory_xact_lock(1)"); err != nil {
		return err
	}

	version := fmt.Sprintf("Quern's demo shop %x", sha256.Sum256([]byte(shopSQL)))
	var current, hasReader bool
	err = tx.QueryRowContext(ctx, `SELECT obj_description('public'::regnamespace, 'pg_namespace') IS NOT DISTINCT FROM $1,
		to_regrole($2) IS NOT NULL`, version, reader).Scan(&current, &hasReader)
	if err != nil || current && hasReader {
		return err
	}
	if progress != nil {
		_, _ = fmt.Fprintln(progress, "Generating the demo shop")
	}
	statements := []string{"DROP SCHEMA public CASCADE; CREATE SCHEMA public; SET LOCAL work_mem = '64MB'", shopSQL, incidentSQL,
		"COMMENT ON SCHEMA public IS " + pq.QuoteLiteral(version)}
	if !hasReader {
		statements = append(statements, "CREATE ROLE "+reader+" LOGIN PASSWORD "+pq.QuoteLiteral(password))
	}
	for _, privilege := range []string{"CONNECT ON DATABASE " + Name, "USAGE ON SCHEMA public", "SELECT ON ALL TABLES IN SCHEMA public"} {
		statements = append(statements, "GRANT "+privilege+" TO "+reader)
	}
	for _, statement := range statements {
		if _, err := tx.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return tx.Commit()
}
