package domain

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Knowledge is what a source's admins have written down for the model.
type Knowledge struct {
	Description     string         `json:"description,omitempty" yaml:"description,omitempty"`
	TimeZone        string         `json:"time_zone,omitempty" yaml:"time_zone,omitempty"`                 // such as Europe/Berlin; empty means the database's own
	Locale          string         `json:"locale,omitempty" yaml:"locale,omitempty"`                       // such as de-DE; empty means en-US
	FiscalYearStart int            `json:"fiscal_year_start,omitempty" yaml:"fiscal_year_start,omitempty"` // a month from 1 to 12; 0 means January
	Tables          []TableNote    `json:"tables,omitempty" yaml:"tables,omitempty"`
	Glossary        []Term         `json:"glossary,omitempty" yaml:"glossary,omitempty"`
	Metrics         []Metric       `json:"metrics,omitempty" yaml:"metrics,omitempty"`
	Dimensions      []Dimension    `json:"dimensions,omitempty" yaml:"dimensions,omitempty"`
	Joins           []Join         `json:"joins,omitempty" yaml:"joins,omitempty"`
	Verified        []VerifiedPair `json:"verified,omitempty" yaml:"verified,omitempty"`
	Suggestions     []string       `json:"suggestions,omitempty" yaml:"suggestions,omitempty"` // example questions for analysts; the model never sees them
}

// TableNote describes a table, named with or without its schema.
type TableNote struct {
	Name        string       `json:"name" yaml:"name"`
	Description string       `json:"description,omitempty" yaml:"description,omitempty"`
	Columns     []ColumnNote `json:"columns,omitempty" yaml:"columns,omitempty"`
	// PrimaryKey names the columns that tell the rows apart, where the database declares none, as for a view or an upload.
	PrimaryKey []string `json:"primary_key,omitempty" yaml:"primary_key,omitempty"`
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

// Join links two tables where the database declares no foreign key.
type Join struct {
	Left  string `json:"left" yaml:"left"`
	Right string `json:"right" yaml:"right"`
	On    string `json:"on" yaml:"on"`
	// Cardinality, such as many_to_one, is from Left to Right. Empty leaves it to the tables' primary keys.
	Cardinality string `json:"cardinality,omitempty" yaml:"cardinality,omitempty"`
	// Preferred decides between two equally short ways from a metric to a field.
	Preferred bool `json:"preferred,omitempty" yaml:"preferred,omitempty"`
}

// YAML writes what ParseKnowledge reads.
func (k Knowledge) YAML() ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(k), encoder.Close())
	return text.Bytes(), err
}

// Validate names every setting that is wrong and every entry that lacks something.
func (k Knowledge) Validate() error {
	problems := append(k.calendarProblems(), k.definitionProblems()...)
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
		require("metrics", i, "a name, and sql or a description", metric.Name, metric.SQL+metric.Description+metric.Table+metric.Formula)
	}
	for i, dimension := range k.Dimensions {
		require("dimensions", i, "a name, a table and sql", dimension.Name, dimension.Table, dimension.SQL)
	}
	for i, join := range k.Joins {
		require("joins", i, "left, right and on", join.Left, join.Right, join.On)
	}
	for i, pair := range k.Verified {
		require("verified", i, "a question", pair.Question)
		if _, err := pairPlan(pair); err != nil {
			problems = append(problems, fmt.Errorf("verified entry %d: %w", i+1, err))
		}
	}
	return errors.Join(problems...)
}
