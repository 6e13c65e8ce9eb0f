package eval

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"quern/internal/local"
	"quern/planner"
)

// LoadDatabase runs FOLDER/NAME.sql in a new database of the server, and returns its URL. The
// knowledge is NAME.yaml in Quern's format, or NAME.json in that of Defog's SQL-Eval, if there is one.
func LoadDatabase(ctx context.Context, server *local.PostgresServer, folder, name string) (url string, knowledge planner.Knowledge, err error) {
	if name == "" || filepath.Base(name) != name {
		return "", knowledge, fmt.Errorf(`its "db" must name a dump in %s, but is %q`, folder, name)
	}
	base := filepath.Join(folder, name)
	dump, err := os.ReadFile(base + ".sql")
	if err != nil {
		return "", knowledge, err
	}
	if knowledge, err = readKnowledge(base); err != nil {
		return "", knowledge, fmt.Errorf("the knowledge of %s: %w", base, err)
	}
	if err := server.EnsureDatabase(ctx, name); err != nil {
		return "", knowledge, err
	}
	db, err := sql.Open("postgres", server.URL(name))
	if err != nil {
		return "", knowledge, err
	}
	defer db.Close() //nolint:errcheck // The dump has committed.
	if _, err := db.ExecContext(ctx, string(dump)+"\n;ANALYZE"); err != nil {
		return "", knowledge, fmt.Errorf("load %s.sql: %w", base, err)
	}
	return server.URL(name), knowledge, nil
}

func readKnowledge(base string) (planner.Knowledge, error) {
	if text, err := os.ReadFile(base + ".yaml"); err == nil {
		return planner.ParseKnowledge(text)
	}
	text, err := os.ReadFile(base + ".json")
	if errors.Is(err, fs.ErrNotExist) {
		return planner.Knowledge{}, nil
	}
	if err != nil {
		return planner.Knowledge{}, err
	}
	return defogKnowledge(text)
}

func defogKnowledge(text []byte) (planner.Knowledge, error) {
	var metadata struct {
		Glossary string `json:"glossary"`
		Tables   map[string][]struct {
			Name        string `json:"column_name"`
			Description string `json:"column_description"`
		} `json:"table_metadata"`
	}
	err := json.Unmarshal(text, &metadata)
	knowledge := planner.Knowledge{Description: metadata.Glossary}
	for _, name := range slices.Sorted(maps.Keys(metadata.Tables)) {
		table := planner.TableNote{Name: name}
		for _, column := range metadata.Tables[name] {
			if column.Description != "" {
				table.Columns = append(table.Columns, planner.ColumnNote{Name: column.Name, Description: column.Description})
			}
		}
		knowledge.Tables = append(knowledge.Tables, table)
	}
	return knowledge, err
}
