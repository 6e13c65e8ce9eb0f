package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

// nameGivenByDBT is that of the model in the Ossie document that dbt writes.
const nameGivenByDBT = "semantic_model"

func readOssie(text []byte, options Options) (*draft, error) {
	models, err := parseOssie(text)
	if err != nil {
		return nil, err
	}
	d := newDraft("ossie", options)
	readers := make([]*ossieReader, len(models))
	for i, model := range models {
		readers[i] = &ossieReader{draft: d, ossieModel: model, outcomes: map[string]error{}}
		if model.Name == nameGivenByDBT {
			d.note(File, model.Name, "it looks like dbt's osi_document.json, whose metrics have lost their windows, offsets and balances; "+
				"import the manifest.json beside it instead")
		}
		readers[i].readDatasets()
		readers[i].readRelationships()
		readers[i].claimMetrics()
	}
	var dimensions []ownedDimension
	for _, r := range readers {
		r.readMetrics()
		dimensions = append(dimensions, r.dimensions()...)
	}
	d.addDimensions(dimensions)
	return d, nil
}

// ossieReader is the import of one semantic model.
type ossieReader struct {
	*draft
	ossieModel
	metrics  []ossieMetric    // those whose names are their own
	outcomes map[string]error // by a metric's name
}

func (r *ossieReader) dataset(name string) *dataset {
	if i := slices.IndexFunc(r.Datasets, func(set *dataset) bool { return strings.EqualFold(set.Name, name) }); i >= 0 {
		return r.Datasets[i]
	}
	return nil
}

func (set *dataset) field(name string) *ossieField {
	if i := slices.IndexFunc(set.Fields, func(field *ossieField) bool { return strings.EqualFold(field.Name, name) }); i >= 0 {
		return set.Fields[i]
	}
	return nil
}

// fieldSQL is a field's expression over the bare columns of its table.
func (r *ossieReader) fieldSQL(set *dataset, field *ossieField) (string, error) {
	sql, err := r.choose(field.Expression)
	if err != nil {
		return "", err
	}
	return r.respell(sql, func(path []string) (string, error) {
		if len(path) > 2 || len(path) == 2 && !strings.EqualFold(path[0], set.Name) && !strings.EqualFold(r.quote(path[0]), set.table.name) {
			return "", fmt.Errorf("its expression names %.80s, which is not a column of %s", strings.Join(path, "."), set.Name)
		}
		return r.quote(path[len(path)-1]), nil
	})
}

// use gives the SQL of a dataset's field, or of its column if it has no such field.
func (r *ossieReader) use(set *dataset, name string) (string, error) {
	field := set.field(name)
	if field == nil {
		set.used[r.quote(name)] = true
		return r.quote(name), nil
	}
	sql, err := r.fieldSQL(set, field)
	if err != nil {
		return "", fmt.Errorf("field %s.%s: %w", set.Name, field.Name, err)
	}
	set.used[sql] = true
	return sql, nil
}

func (r *ossieReader) readDatasets() {
	r.Knowledge.Description = paragraph(r.Knowledge.Description, r.description())
	for _, example := range r.Context.Examples {
		if question, isText := example.(string); isText {
			r.Knowledge.Suggestions = union(r.Knowledge.Suggestions, []string{question})
		}
	}
	for _, set := range r.Datasets {
		// Either kind of quotes may be around the parts of the source.
		path := dialect("").path(strings.ReplaceAll(set.Source, "`", `"`))
		switch {
		case r.dataset(set.Name) != set:
			set.err = errDefinedTwice
		case path == nil:
			set.err = errors.New("its source is not the name of a table; if it is a query, make a view of it")
		default:
			set.err = set.Unread.check()
		}
		if set.err != nil {
			r.skip(Table, set.Name, set.err)
			continue
		}
		path = append([]string{""}, path...)
		set.table = r.table(path[len(path)-2], path[len(path)-1])
		r.describe(set.table, set.withSynonyms())
		for _, field := range set.Fields {
			if sql, err := r.fieldSQL(set, field); err == nil {
				r.describeColumn(set.table, r.column(sql), field.withSynonyms())
			}
		}
		r.readKey(set)
	}
}

func (r *ossieReader) readKey(set *dataset) {
	key := set.PrimaryKey
	if len(key) == 0 && len(set.UniqueKeys) > 0 {
		key = set.UniqueKeys[0]
	}
	var columns []string
	for _, name := range key {
		sql, err := r.use(set, name)
		if err != nil || r.column(sql) == "" {
			r.skip(Key, set.Name, cmp.Or(err, fmt.Errorf("its part %.80q is not a plain column", name)))
			return
		}
		columns = append(columns, r.column(sql))
	}
	r.declareKey(set.table, columns...)
}

// usable finds a dataset that was imported.
func (r *ossieReader) usable(name string) (*dataset, error) {
	set := r.dataset(name)
	switch {
	case set == nil:
		return nil, fmt.Errorf("there is no dataset %.80q", name)
	case set.err != nil:
		return nil, errRestsOn(set.Name)
	}
	return set, nil
}

func (r *ossieReader) readRelationships() {
	for _, related := range r.Relationships {
		if err := r.join(related); err != nil {
			r.skip(Join, related.Name, err)
		}
	}
}

func (r *ossieReader) join(related relationship) error {
	from, fromErr := r.usable(related.From)
	to, toErr := r.usable(related.To)
	if err := cmp.Or(fromErr, toErr, related.Unread.check()); err != nil {
		return err
	}
	if len(related.FromColumns) == 0 || len(related.FromColumns) != len(related.ToColumns) {
		return errUnpaired
	}
	l := &link{from: from.table, to: to.table, cardinality: domain.ManyToOne, preferred: true}
	for i := range related.FromColumns {
		left, leftErr := r.use(from, related.FromColumns[i])
		right, rightErr := r.use(to, related.ToColumns[i])
		if err := cmp.Or(leftErr, rightErr); err != nil {
			return err
		}
		l.pairs = append(l.pairs, [2]string{left, right})
	}
	l, err := r.addJoin(l)
	if err == nil {
		from.parents = append(from.parents, parent{to, l})
	}
	return err
}

var numericType = regexp.MustCompile(`(?i)^(integer|decimal|float)$`)

// dimensions are the fields that are marked so, and the others that are no key, no number and in no metric.
func (r *ossieReader) dimensions() (all []ownedDimension) {
	for _, set := range r.Datasets {
		if set.err != nil {
			continue
		}
		via, viaErr := r.wayTo(set)
		for _, field := range set.Fields {
			sql, err := r.fieldSQL(set, field)
			isMeasured := field.Dimension == nil && numericType.MatchString(field.Datatype)
			switch {
			case field.Dimension == nil && set.used[sql], isMeasured && r.column(sql) != "":
				continue
			case isMeasured:
				err = cmp.Or(err, errors.New("it is a number that no metric uses, and is not marked as a dimension"))
			case field.Name == "":
				err = checkName(field.Name)
			}
			if err := cmp.Or(err, viaErr); err != nil {
				r.skip(Dimension, set.Name+"."+field.Name, err)
				continue
			}
			name := domain.Identifier(field.Name)
			all = append(all, ownedDimension{owner: set.Name, Dimension: domain.Dimension{
				Name: name, Description: field.description(), Table: set.table.String(), SQL: r.within(set.table, sql), Via: via,
				Synonyms: synonyms(name, field.Context.Synonyms...),
			}})
		}
	}
	return all
}

// sharesTable reports whether a dataset is one of several parts that a table plays, such as the buyer and the seller.
func (r *ossieReader) sharesTable(set *dataset) bool {
	return slices.ContainsFunc(r.Datasets, func(other *dataset) bool { return other != set && other.table == set.table })
}

// wayTo gives the Via that tells a dataset from the others of its table. One that no relationship leads to is the table itself.
func (r *ossieReader) wayTo(set *dataset) (string, error) {
	var ways []*link
	for _, child := range r.Datasets {
		for _, p := range child.parents {
			if p.dataset == set && !slices.Contains(ways, p.link) {
				ways = append(ways, p.link)
			}
		}
	}
	switch {
	case len(ways) == 0 || !r.sharesTable(set):
		return "", nil
	case len(ways) > 1 || r.via(ways[0]) == "":
		return "", fmt.Errorf("%s shares its table with another dataset, and no one column leads to it", set.Name)
	}
	return r.via(ways[0]), nil
}
