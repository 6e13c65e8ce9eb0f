package importer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ossieModel is a semantic model. Version 0.1 lists them under semantic_model; the drafts of 0.2 have one at the top.
type ossieModel struct {
	annotated     `yaml:",inline"`
	Datasets      []*dataset
	Relationships []relationship
	Metrics       []ossieMetric
}

// annotated is what every part of a model has.
type annotated struct {
	Name        string
	Description string
	Context     aiContext `yaml:"ai_context"`
}

func (a annotated) description() string { return paragraph(a.Description, a.Context.Instructions) }

// withSynonyms is the description of what has no list for them.
func (a annotated) withSynonyms() string {
	if len(a.Context.Synonyms) == 0 {
		return a.description()
	}
	return paragraph(a.description(), "Also called: "+strings.Join(a.Context.Synonyms, ", ")+".")
}

type aiContext struct {
	Instructions string
	Synonyms     []string
	Examples     []any
}

// UnmarshalYAML reads plain text as instructions.
func (c *aiContext) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		return node.Decode(&c.Instructions)
	}
	type keys aiContext
	return node.Decode((*keys)(c))
}

// unread collects the keys that are not understood. Any of them might change what a definition means.
type unread map[string]any

func (u unread) check() error {
	for _, key := range slices.Sorted(maps.Keys(u)) {
		if !slices.Contains([]string{"custom_extensions", "label", "datatype"}, key) {
			return fmt.Errorf("it has the key %.40q, which Ossie 0.1 lacks and which may change what it means", key)
		}
	}
	return nil
}

type dataset struct {
	annotated  `yaml:",inline"`
	Source     string
	PrimaryKey []string   `yaml:"primary_key"`
	UniqueKeys [][]string `yaml:"unique_keys"`
	Fields     []*ossieField
	Metrics    []ossieMetric
	Unread     unread `yaml:",inline"`

	table   table
	err     error // why it was skipped
	parents []parent
	used    map[string]bool // the SQL of what keys, joins and metrics use
}

// parent is a dataset of which another's row has at most one.
type parent struct {
	*dataset
	link *link
}

type ossieField struct {
	annotated  `yaml:",inline"`
	Expression ossieExpression
	Datatype   string
	Dimension  *struct {
		IsTime *bool `yaml:"is_time"`
	}
}

type relationship struct {
	annotated   `yaml:",inline"`
	From, To    string
	FromColumns []string `yaml:"from_columns"`
	ToColumns   []string `yaml:"to_columns"`
	Unread      unread   `yaml:",inline"`
}

type ossieMetric struct {
	annotated  `yaml:",inline"`
	Expression ossieExpression
	Unread     unread `yaml:",inline"`

	home *dataset // if it is listed under one
}

type ossieExpression struct {
	Dialects []struct{ Dialect, Expression string }
}

// UnmarshalYAML reads plain text as standard SQL.
func (e *ossieExpression) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		e.Dialects = append(e.Dialects, struct{ Dialect, Expression string }{"ANSI_SQL", node.Value})
		return nil
	}
	type keys ossieExpression
	return node.Decode((*keys)(e))
}

// portable is SQL that means the same in every dialect: the five common aggregates of names and numbers with + - *,
// and arithmetic on those.
var portable = regexp.MustCompile(`(?i)^(\b(sum|count|avg|min|max)\s*\((\s*distinct\s)?|\w*\s*\)\s*/|\w+\s*[.)+*-]|\w+\s*$|[\s)+*-])+$`)

// choose takes the expression in the source's own dialect, or else in standard SQL, or else one that is portable.
func (d dialect) choose(e ossieExpression) (string, error) {
	var offered []string
	best, bestRank := "", 0
	for _, version := range e.Dialects {
		name, rank := strings.ToLower(version.Dialect), 0
		switch {
		case d != "" && strings.HasPrefix(name, string(d)):
			rank = 3
		case name == "ansi_sql" || strings.HasPrefix(name, "ossie_sql"):
			rank = 2
		case slices.Contains([]string{"snowflake", "databricks", "bigquery"}, name) && portable.MatchString(version.Expression):
			rank = 1
		}
		if offered = append(offered, version.Dialect); rank > bestRank {
			best, bestRank = version.Expression, rank
		}
	}
	if d == mySQL && bestRank == 2 {
		best = forMySQL(best)
		if d.tokens(best).has("|", "||") {
			return "", errors.New("its expression joins texts with ||, which MySQL reads as OR")
		}
	}
	switch best = d.tidy(best); {
	case bestRank == 0 && len(offered) > 0:
		return "", fmt.Errorf("its expression is given only in %.80s, not in ANSI_SQL", strings.Join(offered, " and "))
	case best == "":
		return "", errors.New("it has no expression")
	}
	return best, nil
}

// forMySQL changes the quotes of standard SQL's names, which MySQL would take for texts.
func forMySQL(sql string) string {
	var standard dialect
	all := standard.tokens(sql)
	for i, token := range all {
		if strings.HasPrefix(token, `"`) {
			all[i] = mySQL.quote(standard.unquote(token))
		}
	}
	return all.String()
}

var goType = regexp.MustCompile(`into (\[\]|\*|importer\.|struct |string|bool).*`)

func parseOssie(text []byte) (models []ossieModel, err error) {
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		found, err := modelsIn(&root)
		if mismatch, isMismatch := errors.AsType[*yaml.TypeError](err); isMismatch {
			return nil, fmt.Errorf("it is not shaped like an Ossie model: %s", goType.ReplaceAllString(mismatch.Errors[0], "here"))
		} else if err != nil {
			return nil, fmt.Errorf("it cannot be read: %w", err)
		}
		models = append(models, found...)
	}
	size := 0
	for i := range models {
		model := &models[i]
		model.Datasets = slices.DeleteFunc(model.Datasets, func(set *dataset) bool { return set == nil })
		size += len(model.Datasets) + len(model.Relationships) + len(model.Metrics)
		for _, set := range model.Datasets {
			set.Fields = slices.DeleteFunc(set.Fields, func(field *ossieField) bool { return field == nil })
			set.used = map[string]bool{}
			size += len(set.Fields) + len(set.Metrics)
		}
	}
	switch {
	case !slices.ContainsFunc(models, func(model ossieModel) bool { return len(model.Datasets) > 0 }):
		return nil, errUnknownFormat
	case size > maxEntries:
		return nil, fmt.Errorf("%w: it has more than %d datasets, fields, relationships and metrics", ErrTooLarge, maxEntries)
	}
	return models, nil
}

func modelsIn(root *yaml.Node) (models []ossieModel, err error) {
	// The library bounds what aliases can expand to in one decoding, and the parts below are decoded one by one.
	if err := root.Decode(new(any)); err != nil {
		return nil, errors.New(strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	var document struct {
		Models   yaml.Node `yaml:"semantic_model"`
		Datasets yaml.Node
	}
	if root.Decode(&document) != nil {
		return nil, nil
	}
	var model ossieModel
	switch {
	case document.Models.Kind == yaml.SequenceNode:
		err = document.Models.Decode(&models)
		return models, err
	case !document.Models.IsZero():
		err = document.Models.Decode(&model)
	case !document.Datasets.IsZero():
		err = root.Decode(&model)
	}
	return []ossieModel{model}, err
}
