package importer

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// filter is a condition with dbt's templates in it, on its way down to the rows of a semantic model.
type filter struct {
	template string
	// isMoved is set below an offset or a window, where the time of a row is not that of its period.
	isMoved bool
}

func (f dbtFilter) list() (all []filter) {
	if strings.TrimSpace(f.Template) != "" {
		all = append(all, filter{template: f.Template})
	}
	for _, part := range f.All {
		all = append(all, part.list()...)
	}
	return all
}

func moved(filters []filter) []filter {
	filters = slices.Clone(filters)
	for i := range filters {
		filters[i].isMoved = true
	}
	return filters
}

var (
	placeholder  = regexp.MustCompile(`(?s)\{\{-?\s*(.*?)\s*-?\}\}`)
	templateCall = regexp.MustCompile(`(?s)^(Dimension|TimeDimension|Entity)\(([^()]*)\)(?:\s*\.grain\(\s*['"](\w+)['"]\s*\))?$`)
	callArgument = regexp.MustCompile(`(?:(\w+)\s*=\s*)?(\[[^\]]*\]|[^,\s]+)`)
	word         = regexp.MustCompile(`\w+`)
	errMovedTime = errors.New("it filters on its own time around a window or an offset, where dbt tests the period and Quern would test the rows")
)

// reference is what a template asks for, such as Dimension('order__customer__country').
type reference struct {
	isEntity bool
	entities []string // that lead to it
	name     string
	grain    string
}

func parseReference(code string) (reference, error) {
	call := templateCall.FindStringSubmatch(code)
	unknown := fmt.Errorf("its filter has {{ %.80s }}; only Dimension, TimeDimension and Entity with a name, a granularity and an entity_path are understood", code)
	if strings.HasPrefix(code, "Metric") {
		return reference{}, errors.New("its filter tests the value of another metric, and a filter can test only rows")
	}
	if call == nil {
		return reference{}, unknown
	}
	ref := reference{isEntity: call[1] == "Entity", grain: strings.ToLower(call[3])}
	var parts []string
	for i, argument := range callArgument.FindAllStringSubmatch(call[2], -1) {
		key, value := argument[1], strings.ToLower(argument[2])
		text, isText := strings.Trim(value, `'"`), strings.ContainsAny(value[:1], `'"`)
		switch {
		case i == 0 && isText && !strings.Contains(key, "granularity"):
			parts = strings.Split(text, "__")
		case isText && call[1] == "TimeDimension" && (key == "" && i == 1 || key == "time_granularity_name"):
			ref.grain = text
		case value[0] == '[' && (key == "" || key == "entity_path"):
			ref.entities = word.FindAllString(value, -1)
		default:
			return reference{}, unknown
		}
	}
	grains := slices.Concat(clockGrains, calendarGrains)
	if last := len(parts) - 1; !ref.isEntity && (last > 1 || last == 1 && parts[0] == "metric_time") && slices.Contains(grains, parts[last]) {
		ref.grain, parts = parts[last], parts[:last]
	}
	switch {
	case len(parts) == 0 || len(parts)+len(ref.entities) > farthest:
		return reference{}, unknown
	case ref.grain != "" && !slices.Contains(grains, ref.grain):
		return reference{}, fmt.Errorf("its filter has the custom granularity %.40s", ref.grain)
	}
	ref.entities, ref.name = append(ref.entities, parts[:len(parts)-1]...), parts[len(parts)-1]
	return ref, nil
}

// place is a semantic model, and the joins that lead to it.
type place struct {
	model *semanticModel
	links []*link
}

func (ref reference) isIn(model *semanticModel) bool {
	if ref.isEntity {
		return model.entity(ref.name) != nil
	}
	return model.dimension(ref.name) != nil
}

// find follows a reference's entities from a model, as dbt does.
func (ref reference) find(home *semanticModel) (place, error) {
	if ref.isIn(home) && (len(ref.entities) == 0 || len(ref.entities) == 1 && home.isAbout(ref.entities[0])) {
		return place{model: home}, nil
	}
	places := []place{{model: home}}
	for _, entity := range ref.entities {
		var next []place
		for _, here := range places {
			for _, join := range here.model.joins {
				if strings.EqualFold(join.entity, entity) && len(next) < maxEntries {
					next = append(next, place{join.to, slices.Concat(here.links, join.links)})
				}
			}
		}
		places = next
	}
	places = slices.DeleteFunc(places, func(found place) bool { return !ref.isIn(found.model) })
	if len(places) != 1 {
		return place{}, fmt.Errorf("its filter names %.80s, and the imported joins lead from %s to %d of those rather than one",
			strings.Join(append(ref.entities, ref.name), "__"), home.Name, len(places))
	}
	return places[0], nil
}

// rowFilter writes filters for the rows of one semantic model.
type rowFilter struct {
	*project
	home *semanticModel
	time *dbtDimension // the metric's, if it has one
	// testsTime is set once a filter has used that time.
	testsTime bool
}

func (r *rowFilter) conditions(filters []filter) (conditions []string, err error) {
	for _, f := range filters {
		sql := placeholder.ReplaceAllStringFunc(f.template, func(found string) string {
			sql, failure := r.expand(placeholder.FindStringSubmatch(found)[1], f.isMoved)
			err = cmp.Or(err, failure)
			return sql
		})
		if err == nil && (strings.Contains(f.template, "{%") || strings.Contains(f.template, "{#")) {
			err = errors.New("its filter has Jinja beyond Dimension, TimeDimension and Entity")
		}
		if err := cmp.Or(err, r.checkBareNames(f.template)); err != nil {
			return nil, err
		}
		if sql = r.tidy(sql); sql != "" && !slices.Contains(conditions, sql) {
			conditions = append(conditions, sql)
		}
	}
	return conditions, nil
}

// checkBareNames refuses a name outside a template. In dbt that is a column of a query that dbt makes, not of the table.
func (r *rowFilter) checkBareNames(template string) error {
	_, err := r.respell(placeholder.ReplaceAllString(template, "NULL"), func(path []string) (string, error) {
		return "", fmt.Errorf("its filter names %.80s outside a template such as {{ Dimension(...) }}", strings.Join(path, "."))
	})
	if errors.Is(err, errSubquery) {
		return errors.New("its filter has a subquery")
	}
	return err
}

func (r *rowFilter) expand(code string, isMoved bool) (string, error) {
	ref, err := parseReference(code)
	if err != nil {
		return "", err
	}
	if ref.name == "metric_time" && r.time != nil {
		ref.name, ref.entities = r.time.Name, nil
	}
	at, err := ref.find(r.home)
	if err != nil {
		return "", err
	}
	if ref.isEntity {
		return r.valueAt(at, at.model.entity(ref.name).sql())
	}
	dimension := at.model.dimension(ref.name)
	if dimension == r.time {
		if r.testsTime = true; isMoved {
			return "", errMovedTime
		}
	}
	sql, err := r.valueAt(at, dimension.sql())
	if dimension.isTime() {
		sql = truncated(cmp.Or(ref.grain, dimension.grain()), sql)
	}
	return sql, err
}

// valueAt writes an expression over a model's table as an operand.
func (r *rowFilter) valueAt(at place, sql string) (string, error) {
	t := at.model.table
	if len(at.links) == 0 {
		return r.operand(r.within(t, sql)), nil
	}
	if !r.graph.takes(r.home.table, t, at.links) {
		return "", fmt.Errorf("its filter reaches %s by one of several ways from %s, and a filter cannot choose its way", t, r.home.table)
	}
	qualified, err := r.qualify(sql, t.String())
	if err != nil || r.column(sql) != "" {
		return qualified, err
	}
	// dbt works the expression out before it joins, so a row with no partner has null whatever the expression says.
	last := at.links[len(at.links)-1]
	key := last.pairs[0][1]
	if last.from == t {
		key = last.pairs[0][0]
	}
	if r.column(key) == "" {
		return "", fmt.Errorf("its filter has an expression over %s, which is joined by an expression too", t)
	}
	return fmt.Sprintf("CASE WHEN %s.%s IS NOT NULL THEN %s END", t, r.quote(r.column(key)), qualified), nil
}

// allOf joins conditions with AND.
func (d dialect) allOf(conditions []string) string {
	for i, condition := range conditions {
		if len(conditions) > 1 && d.tokens(condition).has("or", "xor") {
			conditions[i] = "(" + condition + ")"
		}
	}
	return strings.Join(conditions, " AND ")
}
