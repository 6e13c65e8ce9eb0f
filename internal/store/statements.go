package store

import (
	"context"

	"github.com/jmoiron/sqlx"
)

// transact runs work in one transaction. operation names it in an error.
func (s *Store) transact(ctx context.Context, operation string, work func(*sqlx.Tx) error) error {
	tx, err := s.db.BeginTxx(ctx, nil)
	if err != nil {
		return failed(operation, err)
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return failed(operation, err)
	}
	return failed(operation, tx.Commit())
}

// locked is transact under a named lock, which all replicas honour.
func (s *Store) locked(ctx context.Context, operation, lock string, work func(*sqlx.Tx) error) error {
	return s.transact(ctx, operation, func(tx *sqlx.Tx) error {
		if err := exec(ctx, tx, "take a lock", `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`, storable("quern:"+lock)); err != nil {
			return err
		}
		return work(tx)
	})
}

func exec(ctx context.Context, db sqlx.ExecerContext, operation, statement string, args ...any) error {
	_, err := db.ExecContext(ctx, statement, args...)
	return failed(operation, err)
}

// change runs a statement that must touch a row; what names that row in the error.
func change(ctx context.Context, db sqlx.ExecerContext, what, statement string, args ...any) error {
	result, err := db.ExecContext(ctx, statement, args...)
	if hasCode(err, malformedValue) {
		return notFound(what)
	}
	if err != nil {
		return failed("change "+what, err)
	}
	if rows, err := result.RowsAffected(); err != nil || rows > 0 {
		return failed("change "+what, err)
	}
	return notFound(what)
}

// one reads a row that must exist; what names it in the error.
func one[T any](ctx context.Context, db sqlx.QueryerContext, what, query string, args ...any) (T, error) {
	var row T
	err := sqlx.GetContext(ctx, db, &row, query, args...)
	return row, orNotFound(err, what)
}

// optional reads a row, or gives nil if there is none.
func optional[T any](ctx context.Context, db sqlx.QueryerContext, what, query string, args ...any) (*T, error) {
	rows, err := all[T](ctx, db, what, query, args...)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

// all reads every row of a query; what is a plural noun for an error.
func all[T any](ctx context.Context, db sqlx.QueryerContext, what, query string, args ...any) ([]T, error) {
	rows := []T{}
	err := sqlx.SelectContext(ctx, db, &rows, query, args...)
	return rows, failed("read "+what, err)
}
