package domain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Metric is the agreed way to compute a figure. One with a Table or a Formula is compiled to SQL. Any other is advice
// to the model.
type Metric struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	SQL         string `json:"sql,omitempty" yaml:"sql,omitempty"` // an aggregate over the rows of Table
	Table       string `json:"table,omitempty" yaml:"table,omitempty"`
	Formula     string `json:"formula,omitempty" yaml:"formula,omitempty"` // arithmetic on other metrics
	Filter      string `json:"filter,omitempty" yaml:"filter,omitempty"`   // a condition on the rows; a formula's holds for each of its parts
	Time        string `json:"time,omitempty" yaml:"time,omitempty"`       // the date or instant that puts a row in a period
	Window      string `json:"window,omitempty" yaml:"window,omitempty"`   // "all", "3 months" or "year to date", up to each period's end
	Offset      string `json:"offset,omitempty" yaml:"offset,omitempty"`   // such as "1 month": the value of that much earlier
	Balance     string `json:"balance,omitempty" yaml:"balance,omitempty"` // "last" or "first": only the rows of that Time in each period
	// BalanceBy are columns of Table. Each of their values, such as each account, has a last or first Time of its own.
	BalanceBy Words  `json:"balance_by,omitempty" yaml:"balance_by,omitempty"`
	Format    string `json:"format,omitempty" yaml:"format,omitempty"` // a d3 format, such as $,.2f
	Synonyms  Words  `json:"synonyms,omitempty" yaml:"synonyms,omitempty"`
	Hidden    bool   `json:"hidden,omitempty" yaml:"hidden,omitempty"` // it serves formulas, and is not offered
	// KeepNulls leaves a sum or a count null in a group that has no rows for it, as dbt does. A formula's holds for each of its parts.
	KeepNulls bool `json:"keep_nulls,omitempty" yaml:"keep_nulls,omitempty"`
}

// IsCompiled tells a definition from advice.
func IsCompiled(m Metric) bool { return m.Table != "" || m.Formula != "" }

// Dimension is a named property of a table's rows, to group or filter metrics by.
type Dimension struct {
	Name        string `json:"name" yaml:"name"`
	Description string `json:"description,omitempty" yaml:"description,omitempty"`
	Table       string `json:"table" yaml:"table"`
	SQL         string `json:"sql" yaml:"sql"`
	// Via is the table.column that leads to Table, where several do: flights.origin rather than flights.destination.
	Via      string `json:"via,omitempty" yaml:"via,omitempty"`
	Synonyms Words  `json:"synonyms,omitempty" yaml:"synonyms,omitempty"`
}

// Definitions are the metrics and dimensions that a query used, as they stood when it ran.
type Definitions struct {
	Metrics    []Metric    `json:"metrics"` // with the parts of formulas
	Dimensions []Dimension `json:"dimensions"`
}

// FormatOf is the format of the metric in a column of a step's table. It is empty for any other column.
func FormatOf(step *Step, column string) string {
	if step.Kind == KindExplain && step.Definitions != nil {
		return explainedFormat(step.Definitions.Metrics[0].Format, column)
	}
	if step.Kind != KindMetrics || step.Definitions == nil {
		return ""
	}
	for _, name := range []string{column, strings.TrimSuffix(column, "_before")} {
		if i := slices.IndexFunc(step.Definitions.Metrics, func(m Metric) bool { return m.Name == name }); i >= 0 {
			return step.Definitions.Metrics[i].Format
		}
	}
	return ""
}

// MetricsUsed names the metrics that the steps used, each once.
func MetricsUsed(steps []*Step) (names []string) {
	for _, step := range steps {
		if step.Definitions == nil {
			continue
		}
		for _, metric := range step.Definitions.Metrics {
			if !slices.Contains(names, metric.Name) {
				names = append(names, metric.Name)
			}
		}
	}
	return names
}

// The values of Join.Cardinality, from Left to Right.
const (
	ManyToOne  = "many_to_one"
	OneToMany  = "one_to_many"
	OneToOne   = "one_to_one"
	ManyToMany = "many_to_many"
)

// Words is a list in JSON and YAML. In Go it is one item a line, so that a Metric can be compared with ==.
type Words string

// WordsOf makes a list. It drops blank items.
func WordsOf(items ...string) Words {
	var lines []string
	for _, item := range items {
		if words := strings.Fields(item); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return Words(strings.Join(lines, "\n"))
}

// List gives the items.
func (w Words) List() []string {
	return strings.FieldsFunc(string(w), func(r rune) bool { return r == '\n' })
}

// MarshalJSON writes a list.
func (w Words) MarshalJSON() ([]byte, error) { return json.Marshal(w.List()) }

// MarshalYAML writes a list.
func (w Words) MarshalYAML() (any, error) { return w.List(), nil }

// UnmarshalJSON reads a list.
func (w *Words) UnmarshalJSON(data []byte) error {
	var items []string
	err := json.Unmarshal(data, &items)
	*w = WordsOf(items...)
	return err
}

// UnmarshalYAML reads a list.
func (w *Words) UnmarshalYAML(node *yaml.Node) error {
	var items []string
	err := node.Decode(&items)
	*w = WordsOf(items...)
	return err
}

// definitionProblems finds what is wrong whatever the source holds. The compiler finds the rest.
func (k Knowledge) definitionProblems() (problems []error) {
	taken := map[string]bool{}
	check := func(what, name, problem string) {
		key := what + " " + strings.ToLower(name)
		switch {
		case name == "":
			return
		case name != Identifier(name) || len(name) > MaxDefinitionName:
			problem = fmt.Sprintf("its name must be at most %d letters, digits and underscores, with no digit first; put other wordings in synonyms", MaxDefinitionName)
		case taken[key]:
			problem = "it is defined twice"
		}
		taken[key] = true
		if problem != "" {
			problems = append(problems, fmt.Errorf("%s %.80q: %s", what, name, problem))
		}
	}
	for _, metric := range k.Metrics {
		if IsCompiled(metric) {
			check("metric", metric.Name, metricProblem(metric))
		} else if metric.Filter+metric.Time+metric.Window+metric.Offset+metric.Balance != "" {
			problems = append(problems, fmt.Errorf("metric %.80q: it needs a table or a formula", metric.Name))
		}
	}
	for _, dimension := range k.Dimensions {
		check("dimension", dimension.Name, "")
	}
	for i, join := range k.Joins {
		if !slices.Contains([]string{"", ManyToOne, OneToMany, OneToOne, ManyToMany}, join.Cardinality) {
			problems = append(problems, fmt.Errorf("joins entry %d: cardinality must be many_to_one, one_to_many, one_to_one or many_to_many", i+1))
		}
	}
	return problems
}

// MaxDefinitionName leaves room for "_before" in PostgreSQL's 63 bytes.
const MaxDefinitionName = 56

func metricProblem(m Metric) string {
	switch {
	case m.Formula != "" && m.Table+m.SQL != "":
		return "it has either a formula, or a table and sql"
	case m.Formula != "" && m.Time+m.Balance != "":
		return "a formula takes its time and balance from its parts"
	case m.Formula == "" && strings.TrimSpace(m.SQL) == "":
		return "it needs sql: an aggregate over its table, such as count(*)"
	case !slices.Contains([]string{"", "last", "first"}, m.Balance):
		return "balance must be last or first"
	case m.Balance == "" && m.BalanceBy != "":
		return "balance_by needs balance: last or first"
	case m.Formula == "" && m.Time == "" && m.Window+m.Offset+m.Balance != "":
		return "a window, an offset or a balance needs a time"
	}
	return ""
}
