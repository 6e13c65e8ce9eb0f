// Package importer turns a dbt manifest or an Ossie model into a source's knowledge. It does no I/O but to read the file.
//
// A definition is imported with the meaning that it had, or with a note that says how it differs, or not at all and
// with the reason.
package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"quern/internal/domain"
)

// Limits on a file. A manifest is read an entry at a time, and any other document whole.
const (
	MaxManifestMB = 256
	maxDocumentMB = 8
	maxEntries    = 20_000 // of each kind that is kept
)

// ErrTooLarge is wrapped by the error for a file that is past a limit.
var ErrTooLarge = errors.New("it is too large")

// Options say what the knowledge is for.
type Options struct {
	// Engine is that of sqlstep.Source.Engine. By default it is the one that a manifest was built for.
	Engine string
	// Schemas renames the file's schemas. An empty new name leaves the schema out.
	Schemas map[string]string
}

// ParseSchemas reads Options.Schemas from such as "dev:analytics,dev_marts:marts".
func ParseSchemas(text string) (map[string]string, error) {
	schemas := map[string]string{}
	for _, pair := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		from, to, isPair := strings.Cut(pair, ":")
		if from = strings.TrimSpace(from); !isPair || from == "" {
			return nil, fmt.Errorf("%.60q is not a schema's name in the file and its name in the source, such as dev:analytics", pair)
		}
		schemas[strings.ToLower(from)] = strings.TrimSpace(to)
	}
	return schemas, nil
}

// Result is what a file gave.
type Result struct {
	Format    string           `json:"format"` // dbt or ossie
	Knowledge domain.Knowledge `json:"knowledge"`
	Skipped   []Finding        `json:"skipped"`
	// Notes are on what was imported, but differs from the original or needs a hand.
	Notes []Finding `json:"notes"`
	// Added and Replaced are set by Merge.
	Added    []Entry `json:"added"`
	Replaced []Entry `json:"replaced"`
}

// Entry names a part of a file or of knowledge.
type Entry struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// Finding is what there is to say of an Entry.
type Finding struct {
	Entry
	Reason string `json:"reason"`
}

// Kind is what an Entry is.
type Kind string

// The kinds.
const (
	File       Kind = "file"
	Table      Kind = "table"
	Key        Kind = "key"
	Join       Kind = "join"
	Dimension  Kind = "dimension"
	Metric     Kind = "metric"
	Measure    Kind = "measure"
	SavedQuery Kind = "saved_query"
)

// Read imports a file of either format. It fails only if the file as a whole is unusable.
func Read(file io.Reader, options Options) (Result, error) {
	head, err := io.ReadAll(io.LimitReader(file, maxDocumentMB<<20+1))
	if err != nil {
		return Result{}, err
	}
	isWhole := len(head) <= maxDocumentMB<<20
	head = bytes.TrimPrefix(head, []byte("\uFEFF"))
	var d *draft
	switch start := bytes.TrimSpace(head); {
	case len(start) == 0:
		err = errors.New("it is empty")
	case start[0] == '{' && (!isWhole || !isOssieJSON(head)):
		d, err = readDBT(io.MultiReader(bytes.NewReader(head), file), options)
	case isWhole:
		d, err = readOssie(head, options)
	default:
		err = fmt.Errorf("%w: the limit is %d MB for all but a dbt manifest", ErrTooLarge, maxDocumentMB)
	}
	if err != nil {
		return Result{}, err
	}
	return d.Result, d.Knowledge.Validate()
}

var errUnknownFormat = errors.New("it is neither a dbt manifest (target/manifest.json, which `dbt parse` writes) " +
	"nor an Ossie model (YAML with semantic_model or datasets)")

// present is set by a key with any value, and keeps none of it.
type present bool

func (p *present) UnmarshalJSON([]byte) error {
	*p = true
	return nil
}

func isOssieJSON(text []byte) bool {
	var keys struct {
		Models   present `json:"semantic_model"`
		Datasets present `json:"datasets"`
	}
	return json.Unmarshal(text, &keys) == nil && bool(keys.Models || keys.Datasets)
}
