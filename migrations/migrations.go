// Package migrations holds the SQL that builds Quern's store. A released file is never edited: add the next one.
package migrations

import "embed"

// Files are the migrations, in goose's format.
//
//go:embed *.sql
var Files embed.FS
