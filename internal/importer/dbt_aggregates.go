package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
)

// aggregate defines a metric over the rows of a semantic model, from either shape of manifest.
func (b *builder) aggregate(source *dbtMetric, filters []filter) (definition, filling, error) {
	params := source.Params
	if input := params.Measure; input != nil {
		measure := b.measures[input.Name]
		if measure == nil {
			return definition{}, filling{}, fmt.Errorf("no semantic model has its measure %.80s", input.Name)
		}
		measure.isUsed = true
		defined, err := b.overRows(measure.model, measure.dbtMeasure, slices.Concat(input.Filter.list(), filters))
		return defined, input.filling, err
	}
	if params.Aggregation == nil {
		return definition{}, filling{}, errors.New("it has neither a measure nor an aggregation")
	}
	at := slices.IndexFunc(b.models, func(model *semanticModel) bool { return model.Name == params.Aggregation.Model })
	if at < 0 {
		return definition{}, filling{}, fmt.Errorf("there is no semantic model %.80s", params.Aggregation.Model)
	}
	defined, err := b.overRows(b.models[at], dbtMeasure{element{Name: source.Name, Expr: params.Expr}, params.Aggregation.aggregation}, filters)
	return defined, params.filling, err
}

func (b *builder) overRows(model *semanticModel, measure dbtMeasure, filters []filter) (defined definition, err error) {
	timeName := cmp.Or(measure.Time, model.Defaults.Time)
	rows := &rowFilter{project: b.project, home: model, time: model.dimension(timeName)}
	if rows.time == nil {
		return defined, fmt.Errorf("%s has no time dimension %.80q for it", model.Name, timeName)
	}
	defined.Table, defined.Time = model.table.String(), b.within(model.table, rows.time.sql())
	// Quern puts a row in its day anyway, and an index serves only the bare column.
	if slices.Contains(calendarGrains[1:], rows.time.grain()) || measure.NonAdditive != nil {
		defined.Time = rows.time.atGrain(defined.Time)
	}
	if defined.SQL, err = b.aggregateSQL(measure.aggregation, b.within(model.table, measure.sql())); err != nil {
		return defined, err
	}
	defined.KeepNulls = strings.HasPrefix(defined.SQL, "count(") // Other aggregates of no rows are null anyway.
	defined.mayBeWhole = !slices.Contains([]string{"average", "median"}, measure.Agg)
	conditions, err := rows.conditions(filters)
	if err != nil {
		return defined, err
	}
	defined.Filter, defined.testsTime = b.allOf(conditions), rows.testsTime
	if measure.NonAdditive != nil {
		err = b.balance(&defined, rows, measure.aggregation)
	}
	return defined, err
}

func (d dialect) aggregateSQL(how aggregation, value string) (string, error) {
	switch how.Agg {
	case "sum", "count":
		if value == "1" {
			return "count(*)", nil
		}
		return how.Agg + "(" + value + ")", nil
	case "min", "max":
		return how.Agg + "(" + value + ")", nil
	case "average":
		return "avg(" + value + ")", nil
	case "count_distinct":
		return "count(DISTINCT " + value + ")", nil
	case "sum_boolean":
		return "sum(CASE WHEN " + value + " THEN 1 ELSE 0 END)", nil
	case "median":
		how.Params.Percentile = "0.5"
		return d.percentileSQL(how, value)
	case "percentile":
		return d.percentileSQL(how, value)
	}
	return "", fmt.Errorf("its aggregation %.40q is unknown", how.Agg)
}

func (d dialect) percentileSQL(how aggregation, value string) (string, error) {
	params := how.Params
	switch {
	case params.Percentile == "":
		return "", errors.New("it does not say which percentile")
	case d == trino && params.Approximate && !params.Discrete:
		return fmt.Sprintf("approx_percentile(%s, %s)", value, params.Percentile), nil
	case d == trino || d == mySQL:
		return "", fmt.Errorf("it is a median or a percentile, and %s has no exact aggregate for those", d)
	case params.Discrete:
		return fmt.Sprintf("percentile_disc(%s) WITHIN GROUP (ORDER BY %s)", params.Percentile, value), nil
	}
	return fmt.Sprintf("percentile_cont(%s) WITHIN GROUP (ORDER BY %s)", params.Percentile, value), nil
}

// balance reads a non-additive dimension.
func (b *builder) balance(defined *definition, rows *rowFilter, how aggregation) error {
	spec := how.NonAdditive
	defined.Balance, defined.isBalance = map[string]string{"max": "last", "min": "first"}[spec.Choice], true
	switch {
	case defined.Balance == "":
		return fmt.Errorf("its window_choice %.40q is unknown", spec.Choice)
	case rows.home.dimension(spec.Name) != rows.time:
		return fmt.Errorf("it is non-additive over %.80s but put in periods by %s, and a balance has one time for both", spec.Name, rows.time.Name)
	case defined.Filter != "":
		return fmt.Errorf("it is a balance with a filter: dbt takes the %s time of the rows that pass, and Quern would take that of all rows", defined.Balance)
	}
	var keys, present []string
	for _, name := range spec.Groupings {
		entity := rows.home.entity(name)
		if entity == nil {
			return fmt.Errorf("%s has no entity %.80s for its window_groupings", rows.home.Name, name)
		}
		key := b.within(rows.home.table, entity.sql())
		keys, present = append(keys, key), append(present, b.operand(key)+" IS NOT NULL") // dbt's join drops the others.
	}
	defined.BalanceBy, defined.Filter = domain.WordsOf(keys...), b.allOf(present)
	defined.differs(fmt.Sprintf("a question's filters apply after the %s time of a balance is found; dbt applies them before", defined.Balance))
	return nil
}
