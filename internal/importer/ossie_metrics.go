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

// claimMetrics reserves the metrics' names, before any hidden metric or dimension can take one.
func (r *ossieReader) claimMetrics() {
	all := slices.Clone(r.Metrics)
	for _, set := range r.Datasets {
		for _, metric := range set.Metrics {
			metric.home = set
			all = append(all, metric)
		}
	}
	for _, metric := range all {
		switch name := domain.Identifier(metric.Name); {
		case checkName(name) != nil:
			r.skip(Metric, metric.Name, checkName(name))
		case !r.claim(name):
			r.skip(Metric, metric.Name, errors.New("an earlier metric or a period has the same name"))
		default:
			metric.Name = name
			r.metrics = append(r.metrics, metric)
		}
	}
}

func (r *ossieReader) readMetrics() {
	for _, metric := range r.metrics {
		_ = r.importMetric(metric) // It has been listed as skipped.
	}
}

// importMetric adds a metric once, after those that it rests on.
func (r *ossieReader) importMetric(source ossieMetric) error {
	if err, isKnown := r.outcomes[source.Name]; isKnown {
		return err
	}
	r.outcomes[source.Name] = errCircular
	metrics, err := r.define(source)
	if r.outcomes[source.Name] = err; err != nil {
		r.skip(Metric, source.Name, err)
		return err
	}
	whole := &metrics[len(metrics)-1]
	whole.Name, whole.Description, whole.Synonyms = source.Name, source.description(), synonyms(source.Name, source.Context.Synonyms...)
	if source.Unread["custom_extensions"] != nil {
		r.note(Metric, source.Name, "its custom_extensions were not read; it is what its expression says and no more")
	}
	if at := slices.IndexFunc(metrics, func(m domain.Metric) bool { return m.Table != "" && m.Time == "" }); at >= 0 {
		r.note(Metric, source.Name, fmt.Sprintf("it cannot be put in periods, as %s has not just one date among its fields; give %s a time",
			metrics[at].Table, metrics[at].Name))
	}
	r.Knowledge.Metrics = append(r.Knowledge.Metrics, metrics...)
	return nil
}

// define gives a metric, after the hidden ones that it needs. Arithmetic on several aggregates becomes a formula, so
// that each is taken over the rows of its own table.
func (r *ossieReader) define(source ossieMetric) ([]domain.Metric, error) {
	sql, err := r.choose(source.Expression)
	if err := cmp.Or(err, source.Unread.check()); err != nil {
		return nil, err
	}
	if r.tokens(sql).has("over") {
		return nil, errors.New("it uses a window function, whose rows depend on the query; write it as a metric with a window or an offset")
	}
	outline, calls := r.aggregatesIn(sql)
	parts, err := r.aggregates(source, calls)
	if err != nil || len(calls) == 1 && calls[0] == sql {
		return parts, err
	}
	formula, dividesWholes, err := r.formula(source, outline, parts)
	if err == nil {
		if dividesWholes && r.roundsDivision() {
			r.note(Metric, source.Name, "its division is exact; as SQL on this source it would drop the fraction if both sides are whole numbers")
		}
		return append(parts, domain.Metric{Formula: formula.text, KeepNulls: true}), nil
	}
	// What no formula can say is still an aggregate, if it is all over one table.
	isOneTable := len(parts) > 0 && !slices.ContainsFunc(parts, func(part domain.Metric) bool { return part.Table != parts[0].Table })
	if !isOneTable || !r.hasOnlyAggregates(outline) {
		return nil, err
	}
	return r.aggregates(source, []string{sql})
}

var (
	aggregateCalls = strings.Fields("sum count avg min max median stddev stddev_pop stddev_samp variance var_pop var_samp corr covar_pop covar_samp " +
		"percentile_cont percentile_disc approx_count_distinct approx_distinct approx_percentile count_if bool_and bool_or mode")
	aggregateMark = regexp.MustCompile(`^_aggregate_\d+$`)
)

func markOf(i int) string { return fmt.Sprintf("_aggregate_%d", i) }

// aggregatesIn takes the calls of aggregates out of an expression, and leaves a mark for each.
func (d dialect) aggregatesIn(sql string) (outline string, calls []string) {
	all := d.tokens(sql)
	var rest tokens
	for i := 0; i < len(all); i++ {
		if !all.is(i, aggregateCalls...) || !all.is(all.next(i), "(") {
			rest = append(rest, all[i])
			continue
		}
		last := all.closer(all.next(i))
		for all.is(all.next(last), "filter", "within") && slices.Contains(all[last+1:], "(") {
			last = all.closer(last + 1 + slices.Index(all[last+1:], "("))
		}
		call := all[i : last+1].String()
		calls = union(calls, []string{call})
		rest, i = append(rest, markOf(slices.Index(calls, call))), last
	}
	return rest.String(), calls
}

func (d dialect) hasOnlyAggregates(outline string) bool {
	_, err := d.respell(outline, func(path []string) (string, error) {
		if !aggregateMark.MatchString(path[0]) {
			return "", errors.ErrUnsupported
		}
		return "", nil
	})
	return err == nil
}

// formula names and hides the parts that it uses.
func (r *ossieReader) formula(source ossieMetric, outline string, parts []domain.Metric) (formula term, dividesWholes bool, err error) {
	return r.readFormula(outline, func(name string) (term, error) {
		for i := range parts {
			if part := &parts[i]; name == markOf(i) {
				if part.Name == "" {
					part.Name, part.Hidden = r.freeName(fmt.Sprintf("%s_part_%d", source.Name, i+1)), true
				}
				return term{part.Name, !r.tokens(part.SQL).is(0, "avg")}, nil
			}
		}
		at := slices.IndexFunc(r.metrics, func(other ossieMetric) bool { return strings.EqualFold(other.Name, name) })
		if at < 0 {
			return term{}, fmt.Errorf("its expression has %.80s outside any aggregate, and there is no metric of that name", name)
		}
		err := r.importMetric(r.metrics[at])
		if err != nil && !errors.Is(err, errCircular) {
			err = errRestsOn(name)
		}
		return term{r.metrics[at].Name, true}, err
	})
}

// aggregates makes a metric of each call, on the dataset that has the most rows of those that it reads.
func (r *ossieReader) aggregates(source ossieMetric, calls []string) ([]domain.Metric, error) {
	if len(calls) > maxHelpers {
		return nil, fmt.Errorf("it has more than %d aggregates", maxHelpers)
	}
	homes := make([]*dataset, len(calls))
	var named []*dataset
	for i, call := range calls {
		var read []*dataset
		_, err := r.respell(call, func(path []string) (string, error) {
			set, err := r.owner(source, path)
			if !slices.Contains(read, set) {
				read = append(read, set)
			}
			return "", err
		})
		if err == nil && len(read) > 0 {
			homes[i], err = r.finest(read)
		}
		if err != nil {
			return nil, err
		}
		if homes[i] != nil && !slices.Contains(named, homes[i]) {
			named = append(named, homes[i])
		}
	}
	parts := make([]domain.Metric, len(calls))
	for i, call := range calls {
		home := cmp.Or(homes[i], source.home, only(named), only(r.Datasets))
		if home == nil {
			return nil, fmt.Errorf("its %.80s does not say which dataset's rows it is about", call)
		}
		var err error
		if parts[i], err = r.overRows(source, home, call); err != nil {
			return nil, err
		}
	}
	return parts, nil
}

func only(sets []*dataset) *dataset {
	if len(sets) != 1 {
		return nil
	}
	return sets[0]
}

// owner finds the dataset of a field or a column.
func (r *ossieReader) owner(source ossieMetric, path []string) (*dataset, error) {
	if len(path) == 2 {
		return r.usable(path[0])
	}
	having := slices.DeleteFunc(slices.Clone(r.Datasets), func(set *dataset) bool { return set.field(path[0]) == nil })
	if set := cmp.Or(source.home, only(having), only(r.Datasets)); set != nil && len(path) == 1 {
		return r.usable(set.Name)
	}
	return nil, fmt.Errorf("its expression names %.80s, which is not the field of just one dataset; write dataset.field", strings.Join(path, "."))
}

// finest finds the dataset from whose rows the compiler reaches one row of each of the others, by the model's relationships.
func (r *ossieReader) finest(sets []*dataset) (*dataset, error) {
	for _, home := range sets {
		ways := map[*dataset][]*link{home: nil}
		for queue := []*dataset{home}; len(queue) > 0; queue = queue[1:] {
			for _, p := range queue[0].parents {
				if _, isKnown := ways[p.dataset]; !isKnown {
					ways[p.dataset], queue = append(slices.Clone(ways[queue[0]]), p.link), append(queue, p.dataset)
				}
			}
		}
		if !slices.ContainsFunc(sets, func(set *dataset) bool {
			way, isReached := ways[set]
			return !isReached || !r.graph.takes(home.table, set.table, way)
		}) {
			return home, nil
		}
	}
	return nil, fmt.Errorf("one aggregate reads %s and %s, and the relationships do not lead in just one way from a row of one to a row of the other",
		sets[0].Name, sets[1].Name)
}

func (r *ossieReader) overRows(source ossieMetric, home *dataset, call string) (domain.Metric, error) {
	if via, err := r.wayTo(home); home.err != nil {
		return domain.Metric{}, errRestsOn(home.Name)
	} else if via != "" || err != nil {
		return domain.Metric{}, fmt.Errorf("it aggregates %s, which is one of several datasets of its table, and a metric cannot say which", home.Name)
	}
	sql, err := r.respell(call, func(path []string) (string, error) {
		set, err := r.owner(source, path)
		if err != nil {
			return "", err
		}
		sql, err := r.use(set, path[len(path)-1])
		if err != nil {
			return "", err
		}
		tableName := set.table.String()
		if set == home {
			tableName = set.table.name
		}
		sql, err = r.qualify(sql, tableName)
		return r.operand(sql), err
	})
	return domain.Metric{Table: home.table.String(), SQL: sql, Time: r.timeOf(home)}, err
}

// timeOf gives a dataset's one date. Ossie does not say which time a metric goes by, and a guess among several would be silent.
func (r *ossieReader) timeOf(set *dataset) string {
	var times []string
	for _, field := range set.Fields {
		isTime := strings.HasPrefix(strings.ToLower(field.Datatype), "date")
		if marked := field.Dimension; marked != nil && marked.IsTime != nil {
			isTime = *marked.IsTime && (isTime || field.Datatype == "")
		}
		if !isTime {
			continue
		}
		sql, err := r.fieldSQL(set, field)
		if err != nil {
			return ""
		}
		times = append(times, r.within(set.table, sql))
	}
	if len(times) != 1 {
		return ""
	}
	return times[0]
}
