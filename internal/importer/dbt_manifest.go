package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// manifest is what is kept of a manifest.json. A semantic_manifest.json fits too.
type manifest struct {
	adapter   string
	relations []*dbtNode // models, seeds, snapshots and sources
	tests     []*dbtNode
	models    []*semanticModel
	metrics   []*dbtMetric
	unread    []Finding
}

type dbtNode struct {
	ID           string `json:"unique_id"`
	ResourceType string `json:"resource_type"`
	Name         string
	Schema       string
	Alias        string
	Identifier   string // a source's
	Description  string
	Config       struct{ Materialized, Where string }
	Columns      map[string]struct {
		Description string
		Constraints []dbtConstraint
	}
	Constraints []dbtConstraint
	// The rest are a test's.
	Attached  string                   `json:"attached_node"`
	DependsOn struct{ Nodes []string } `json:"depends_on"`
	Test      struct {
		Name   string
		Kwargs struct {
			Column  scalar `json:"column_name"`
			Columns list   `json:"combination_of_columns"`
			To      scalar
			Field   scalar
		}
	} `json:"test_metadata"`
}

type dbtConstraint struct {
	Type       string
	Columns    []string
	To         string
	ToColumns  []string `json:"to_columns"`
	Expression string
}

type semanticModel struct {
	Name        string
	Description string
	Relation    struct {
		Schema string `json:"schema_name"`
		Alias  string
	} `json:"node_relation"`
	Defaults struct {
		Time string `json:"agg_time_dimension"`
	}
	PrimaryEntity string `json:"primary_entity"`
	Entities      []dbtEntity
	Dimensions    []dbtDimension
	Measures      []dbtMeasure

	table table
	joins []entityJoin
}

// element is a named expression over a semantic model's table.
type element struct {
	Name        string
	Expr        scalar
	Description string
	Label       string
}

func (e element) sql() string { return cmp.Or(strings.TrimSpace(string(e.Expr)), e.Name) }

type dbtEntity struct {
	element
	Type string
}

type dbtDimension struct {
	element
	Type        string
	IsPartition bool `json:"is_partition"`
	TypeParams  struct {
		Grain    string    `json:"time_granularity"`
		Validity *struct{} `json:"validity_params"`
	} `json:"type_params"`
}

// aggregation is in a measure up to dbt 1.11, and may be in a simple metric since 1.12.
type aggregation struct {
	Agg    string
	Params struct {
		Percentile  json.Number
		Discrete    bool `json:"use_discrete_percentile"`
		Approximate bool `json:"use_approximate_percentile"`
	} `json:"agg_params"`
	Time        string `json:"agg_time_dimension"`
	NonAdditive *struct {
		Name      string
		Choice    string   `json:"window_choice"`
		Groupings []string `json:"window_groupings"`
	} `json:"non_additive_dimension"`
}

type dbtMeasure struct {
	element
	aggregation
}

type dbtMetric struct {
	Name        string
	Description string
	Label       string
	Type        string
	Filter      dbtFilter
	Params      struct {
		Measure     *measureInput
		Aggregation *struct {
			aggregation
			Model string `json:"semantic_model"`
		} `json:"metric_aggregation_params"`
		filling
		Expr        scalar
		Numerator   metricInput
		Denominator metricInput
		Metrics     []metricInput
		accumulation
		Cumulative struct {
			accumulation
			PeriodAgg string `json:"period_agg"`
			Metric    *metricInput
		} `json:"cumulative_type_params"`
		IsPrivate bool `json:"is_private"`
	} `json:"type_params"`
}

type filling struct {
	NullsWith json.Number `json:"fill_nulls_with"`
	Periods   bool        `json:"join_to_timespine"`
}

type accumulation struct {
	Window *dbtSpan
	ToDate string `json:"grain_to_date"`
}

type dbtSpan struct {
	Count       int
	Granularity string
}

type measureInput struct {
	Name   string
	Filter dbtFilter
	filling
}

type metricInput struct {
	Name          string
	Alias         string
	Filter        dbtFilter
	Offset        *dbtSpan `json:"offset_window"`
	OffsetToGrain string   `json:"offset_to_grain"`
}

// dbtFilter has one template up to dbt 1.6, and a list of them since.
type dbtFilter struct {
	Template string      `json:"where_sql_template"`
	All      []dbtFilter `json:"where_filters"`
}

// scalar is text that YAML may have read as something else, as in "expr: 1".
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

// list is a list of texts, or else empty: a test's arguments can be anything.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*[]string)(l)) != nil {
		*l = nil
	}
	return nil
}

// meter stops a manifest, or one entry of it, that is past its limit.
type meter struct {
	file         io.Reader
	total, entry int
}

func (m *meter) Read(into []byte) (int, error) {
	switch {
	case m.total > MaxManifestMB<<20:
		return 0, fmt.Errorf("%w: the limit for a manifest is %d MB", ErrTooLarge, MaxManifestMB)
	case m.entry > maxDocumentMB<<20:
		return 0, fmt.Errorf("%w: one of its entries has more than %d MB", ErrTooLarge, maxDocumentMB)
	}
	n, err := m.file.Read(into[:min(len(into), 1<<20)])
	m.total, m.entry = m.total+n, m.entry+n
	return n, err
}

// manifestReader holds one entry of the file at a time, as most of a manifest is code that is of no use here.
type manifestReader struct {
	manifest
	meter      *meter
	decoder    *json.Decoder
	isManifest bool
}

func readManifest(file io.Reader) (manifest, error) {
	r := manifestReader{meter: &meter{file: file}}
	r.decoder = json.NewDecoder(r.meter)
	err := r.each(r.section)
	_, isMalformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return manifest{}, errors.New("its JSON breaks off before the end")
	case isMalformed:
		return manifest{}, fmt.Errorf("it is not valid JSON: %w", err)
	case err == nil && !r.isManifest:
		return manifest{}, errUnknownFormat
	}
	// dbt's order changes from one parse to the next.
	for _, nodes := range [][]*dbtNode{r.relations, r.tests} {
		slices.SortStableFunc(nodes, func(a, b *dbtNode) int { return cmp.Compare(a.ID, b.ID) })
	}
	slices.SortStableFunc(r.models, func(a, b *semanticModel) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortStableFunc(r.metrics, func(a, b *dbtMetric) int { return cmp.Compare(a.Name, b.Name) })
	return r.manifest, err
}

// each calls read for every member of the object or list that comes next, with its key if it has one.
func (r *manifestReader) each(read func(key string) error) error {
	opener, err := r.decoder.Token()
	if _, hasMembers := opener.(json.Delim); err != nil || !hasMembers {
		return err
	}
	for r.decoder.More() {
		r.meter.entry = 0
		var key json.Token
		if opener == json.Delim('{') {
			if key, err = r.decoder.Token(); err != nil {
				return err
			}
		}
		name, _ := key.(string)
		if err := read(name); err != nil {
			return err
		}
		if max(len(r.relations), len(r.tests)/5, len(r.models), len(r.metrics), len(r.unread)) > maxEntries {
			return fmt.Errorf("%w: it has more than %d models, metrics or the like", ErrTooLarge, maxEntries)
		}
	}
	_, err = r.decoder.Token()
	return err
}

func (r *manifestReader) section(name string) error {
	r.isManifest = r.isManifest || name == "nodes" || name == "semantic_models"
	return r.each(func(id string) error {
		switch {
		case name == "metadata" && id == "adapter_type":
			return r.decoder.Decode((*scalar)(&r.adapter))
		case name == "nodes" || name == "sources":
			return readEntry(r, Table, id, r.keepNode)
		case name == "semantic_models":
			return readEntry(r, Table, id, func(model *semanticModel) { r.models = append(r.models, model) })
		case name == "metrics":
			return readEntry(r, Metric, id, func(metric *dbtMetric) { r.metrics = append(r.metrics, metric) })
		case name == "saved_queries":
			return readEntry(r, SavedQuery, id, func(query *struct{ Name string }) {
				r.leave(SavedQuery, query.Name, "saved queries are not imported; ask for the same metrics, and save that as an analysis")
			})
		case name == "disabled" && strings.HasPrefix(id, "metric."):
			r.leave(Metric, id, "it is disabled in dbt")
		}
		return r.decoder.Decode(new(present))
	})
}

// readEntry passes over an entry of an unknown shape, with the reason.
func readEntry[T any](r *manifestReader, kind Kind, id string, keep func(*T)) error {
	entry := new(T)
	err := r.decoder.Decode(entry)
	if mismatch, isMismatch := errors.AsType[*json.UnmarshalTypeError](err); isMismatch {
		r.leave(kind, id, fmt.Sprintf("its %s is a JSON %s, which is not how dbt 1.6 to 1.12 write it", cmp.Or(mismatch.Field, "entry"), mismatch.Value))
		return nil
	}
	if err == nil {
		keep(entry)
	}
	return err
}

// leave takes a name, or an id such as metric.project.name.
func (r *manifestReader) leave(kind Kind, id, reason string) {
	r.unread = append(r.unread, Finding{Entry{kind, id[strings.LastIndex(id, ".")+1:]}, sentence(reason)})
}

func (r *manifestReader) keepNode(node *dbtNode) {
	switch node.ResourceType {
	case "model", "seed", "snapshot", "source":
		r.relations = append(r.relations, node)
	case "test":
		if slices.Contains([]string{"unique", "unique_combination_of_columns", "not_null", "relationships"}, node.Test.Name) {
			r.tests = append(r.tests, node)
		}
	}
}
