package duckdb

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"

	driver "github.com/duckdb/duckdb-go/v2"

	"quern/fault"
	"quern/frame"
	"quern/internal/jail"
	"quern/sqlstep/internal/engine"
)

const (
	childName       = "quern-duckdb"
	exitCannotStart = 3
	// queryMemory is what DuckDB's operators may use. It does not count the result or every allocation,
	// so the whole process is held to childMemory.
	queryMemory = 1 << 30
	childMemory = 3 << 30
)

// database is the child's DuckDB: in memory, with a view of each file.
type database struct {
	*sql.DB
	tables []string
	zone   string
	// continues says that batches of the result that is being read have been sent.
	continues bool
}

// runChild answers requests until its parent goes away. It does not return.
func runChild() {
	db, err := openConfined()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(exitCannotStart)
	}
	for err == nil {
		var question request
		if err = readMessage(os.Stdin, &question); err == nil {
			err = send(db.answer(question))
		}
	}
	os.Exit(0)
}

func openConfined() (*database, error) {
	if err := jail.BecomeReader(childMemory); err != nil {
		return nil, err
	}
	debug.SetMemoryLimit(childMemory / 3)
	files, err := filepath.Glob("*.parquet")
	if err != nil {
		return nil, err
	}
	// DuckDB sizes the machine from /proc and aborts if it may not read there, unless a batch scheduler has told it.
	threads := min(runtime.NumCPU(), 4)
	_ = os.Setenv("SLURM_CPUS_ON_NODE", fmt.Sprint(threads))
	_ = os.Setenv("SLURM_MEM_PER_NODE", fmt.Sprint(childMemory>>20, "M"))
	connector, err := driver.NewConnector(fmt.Sprintf(
		"?threads=%d&memory_limit=%dB&autoinstall_known_extensions=false&autoload_known_extensions=false", threads, queryMemory), nil)
	if err != nil {
		return nil, err
	}
	db := &database{DB: sql.OpenDB(connector), zone: "UTC"}
	db.SetMaxOpenConns(1)
	for _, file := range files {
		db.tables = append(db.tables, strings.TrimSuffix(file, ".parquet"))
	}
	_, err = db.Exec(setupScript(db.tables))
	return db, err
}

// setupScript shuts DuckDB in with the tables' files before it opens them, and locks every setting but the time zone.
func setupScript(tables []string) string {
	var paths, views []string
	for _, table := range tables {
		path := "./" + table + ".parquet"
		paths = append(paths, engine.QuoteText(path))
		views = append(views, fmt.Sprintf("CREATE VIEW %s AS FROM read_parquet(%s, hive_partitioning = false);",
			syntax.Quote(table), engine.QuoteText(path)))
	}
	return `SET GLOBAL TimeZone = 'UTC'; SET temp_directory = ''; SET parquet_metadata_cache = true; SET enable_external_file_cache = false;
		SET allowed_paths = [` + strings.Join(paths, ", ") + `]; SET enable_external_access = false;` +
		strings.Join(views, "\n") + `SET allowed_configs = ['TimeZone']; SET lock_configuration = true`
}

func (db *database) answer(question request) (answer reply, result *frame.Frame) {
	var err error
	if question.Catalog {
		answer.Tables, err = db.catalog()
	} else {
		result, err = db.query(question)
		answer.Continues = db.continues
	}
	if errors.Is(err, errTooLarge) {
		return reply{TooLarge: true}, nil
	} else if err != nil {
		return reply{Failure: classify(err)}, nil
	}
	return answer, result
}

func (db *database) sendBatch(batch *frame.Frame) error {
	answer := reply{More: true, Continues: db.continues}
	db.continues = true
	return send(answer, batch)
}

// send writes a reply and its table, which may be nil.
func send(answer reply, table *frame.Frame) error {
	var encoded bytes.Buffer
	if table != nil {
		encoded.Grow(int(table.Bytes()) + 4096)
		if err := table.Write(&encoded, frame.WriteOptions{Format: frame.Arrow}); err != nil {
			return send(reply{Failure: classify(err)}, nil)
		}
	}
	return errors.Join(writeMessage(os.Stdout, answer), writeBlock(os.Stdout, encoded.Bytes()))
}

func classify(err error) *engine.Error {
	if explained, ok := errors.AsType[*engine.Error](err); ok {
		return explained
	}
	failure, ok := errors.AsType[*driver.Error](err)
	if !ok {
		return &engine.Error{Fault: fault.From(err, fault.SQLError)}
	}
	// The excerpt after the message is of the wrapped query, which the caller never wrote.
	message, _, _ := strings.Cut(failure.Msg, "\n\nLINE ")
	message = fmt.Sprintf("%.2000s", strings.TrimSpace(message))
	switch failure.Type {
	case driver.ErrorTypeOutOfMemory:
		return &engine.Error{Fault: tooMuchMemory()}
	case driver.ErrorTypePermission:
		return &engine.Error{Fault: engine.Reject("it may read the source's tables, and no file")}
	case driver.ErrorTypeFatal, driver.ErrorTypeIO:
		return &engine.Error{Fault: fault.New(fault.SourceUnavailable, "%s", message)}
	case driver.ErrorTypeBinder, driver.ErrorTypeCatalog, driver.ErrorTypeParser:
		return &engine.Error{Fault: fault.New(fault.SQLError, "%s", message), Private: message}
	default:
		kind, _, _ := strings.Cut(message, ":")
		return &engine.Error{
			Fault:   fault.New(fault.SQLError, "%s", message),
			Private: fmt.Sprintf("%.40s; the message is withheld because it may quote stored values", kind),
		}
	}
}
