package planner

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"quern/planner/internal/clip"
)

// Knowledge is what a source's admins have written down for the model.
type Knowledge struct {
	Description string         `json:"description,omitempty" yaml:"description,omitempty"`
	Tables      []TableNote    `json:"tables,omitempty" yaml:"tables,omitempty"`
	Glossary    []Term         `json:"glossary,omitempty" yaml:"glossary,omitempty"`
	Metrics     []Metric       `json:"metrics,omitempty" yaml:"metrics,omitempty"`
	Joins       []Join         `json:"joins,omitempty" yaml:"joins,omitempty"`
	Verified    []VerifiedPair `json:"verified,omitempty" yaml:"verified,omitempty"`
	Suggestions []string       `json:"suggestions,omitempty" yaml:"suggestions,omitempty"` // example questions for analysts; the model never sees them
}

// TableNote describes a table, named with or without its schema.
type TableNote struct {
	Name        string       `json:"name" yaml:"name"`
	Description string       `json:"description,omitempty" yaml:"description,omitempty"`
	Columns     []ColumnNote `json:"columns,omitempty" yaml:"columns,omitempty"`
}

// ColumnNote describes a column.
type ColumnNote struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description" yaml:"description"`
}

// Term is a word of the business.
type Term struct {
	Term    string `json:"term" yaml:"term"`
	Meaning string `json:"meaning" yaml:"meaning"`
}

// Metric is the agreed way to compute a figure.
type Metric struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	SQL         string `json:"sql,omitempty" yaml:"sql,omitempty"`
}

// Join links two tables where the database declares no foreign key.
type Join struct {
	Left  string `json:"left" yaml:"left"`
	Right string `json:"right" yaml:"right"`
	On    string `json:"on" yaml:"on"`
}

// VerifiedPair is a question with approved code: either SQL or a Plan.
type VerifiedPair struct {
	Question string `json:"question" yaml:"question"`
	SQL      string `json:"sql,omitempty" yaml:"sql,omitempty"`
	Plan     *Plan  `json:"plan,omitempty" yaml:"plan,omitempty"`
}

// ParseKnowledge reads and validates YAML. It refuses unknown keys, as a misspelt one would be lost without a word.
func ParseKnowledge(text []byte) (Knowledge, error) {
	var knowledge Knowledge
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&knowledge); err != nil && !errors.Is(err, io.EOF) {
		return Knowledge{}, fmt.Errorf("the knowledge cannot be read: %w", err)
	}
	var more any
	if err := decoder.Decode(&more); more != nil || (err != nil && !errors.Is(err, io.EOF)) {
		return Knowledge{}, errors.New("the knowledge must be one YAML document: remove the second ---")
	}
	if err := knowledge.Validate(); err != nil {
		return Knowledge{}, err
	}
	return knowledge, nil
}

// YAML writes what ParseKnowledge reads.
func (k Knowledge) YAML() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(k), encoder.Close())
	return text.Bytes(), err
}

// Validate names every entry that lacks something.
func (k Knowledge) Validate() error {
	var problems []error
	require := func(list string, index int, what string, values ...string) {
		for _, value := range values {
			if strings.TrimSpace(value) == "" {
				problems = append(problems, fmt.Errorf("%s entry %d needs %s", list, index+1, what))
				return
			}
		}
	}
	for i, table := range k.Tables {
		require("tables", i, "a name", table.Name)
		for _, column := range table.Columns {
			require("tables", i, "a name for each column", column.Name)
		}
	}
	for i, term := range k.Glossary {
		require("glossary", i, "a term and a meaning", term.Term, term.Meaning)
	}
	for i, metric := range k.Metrics {
		require("metrics", i, "a name, and sql or a description", metric.Name, metric.SQL+metric.Description)
	}
	for i, join := range k.Joins {
		require("joins", i, "left, right and on", join.Left, join.Right, join.On)
	}
	for i, pair := range k.Verified {
		require("verified", i, "a question", pair.Question)
		if _, err := pair.plan(); err != nil {
			problems = append(problems, fmt.Errorf("verified entry %d: %w", i+1, err))
		}
	}
	return errors.Join(problems...)
}

var (
	groups = regexp.MustCompile(`(?i)\b(group|order)\s+by\b`)
	oneRow = regexp.MustCompile(`(?i)\blimit\s+1\b`)
)

// plan gives the pair's code in either form as a plan.
func (p VerifiedPair) plan() (Plan, error) {
	switch hasSQL := strings.TrimSpace(p.SQL) != ""; {
	case hasSQL && p.Plan == nil:
		// An example with no answer would teach a small model never to give one.
		plan := Plan{Steps: []PlanStep{{Name: "found", Kind: KindSQL, Purpose: clip.Line(p.Question, 100), Code: p.SQL}}, Answer: "It is {{found.column_1}}."}
		if groups.MatchString(p.SQL) && !oneRow.MatchString(p.SQL) {
			plan.Answer = "The table lists them, starting with {{found.column_1}}."
		}
		return plan, nil
	case !hasSQL && p.Plan != nil && len(p.Plan.Steps) > 0:
		return p.Plan.normalized()
	default:
		return Plan{}, errors.New("it needs either sql or a plan with steps")
	}
}
