package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/period"
	"quern/sqlstep"
)

// Options are what a query is read against.
type Options struct {
	Calendar period.Calendar
	Params   map[string]any // the run's, for the ":name"s in a query
}

// Statement is a compiled query.
type Statement struct {
	SQL         string
	Values      domain.Values // for the :names in SQL
	Columns     []Column
	Definitions domain.Definitions
	// Period is the query's, and Before the one that it is compared with.
	Period, Before period.Range
	// Overlapping names the columns of fields that a row can have several values of. Their groups do not add up to the whole.
	Overlapping []string
	// Assumptions test the declared keys that SQL relies on and the database does not enforce. Each should give no row.
	Assumptions []Trial
	// Additive is set by CompileParts if each part, over groups that do not overlap, adds up to the whole.
	Additive bool

	// These are set if two bounded periods are compared.
	coverage string
	today    time.Time
}

// Column is a column of a Statement's result.
type Column struct {
	Name   string
	Role   Role
	Format string // the metric's
}

// Role is what a Column holds.
type Role int

// The roles.
const (
	FieldRole  Role = iota // a dimension or a table's column
	PeriodRole             // the first day of a period
	MetricRole
	BeforeRole // a metric in the period that it is compared with
)

// Bounds on a query.
const (
	maxMetrics    = 50
	maxGroups     = 32
	maxConditions = 50
)

// compiler is the state of one statement in the making.
type compiler struct {
	*Model
	options Options
	noRows  bool // the statement is only to be tried

	period     period.Range
	distance   *period.Span // to the period that is compared with
	groups     []group
	finest     period.Grain // of the groups; empty if none is a period
	conditions []condition
	outputs    []output

	expander    expander
	used        domain.Definitions
	values      domain.Values
	relations   names
	withs       []string
	assumptions []Trial
}

// group is a field or a period to group by.
type group struct {
	asked    string
	name     string
	field    *field
	grain    period.Grain
	overlaps bool
}

type output struct {
	Column
	term *term
}

// Compile gives the SQL for a query. Its error is a SQL_ERROR that lists the choices, and quotes no stored value.
func (m *Model) Compile(q domain.Query, options Options) (Statement, error) {
	return repairable(m.compiler(options).compile(q))
}

func repairable(statement Statement, err error) (Statement, error) {
	if err != nil {
		return Statement{}, fault.New(fault.SQLError, "%s", err)
	}
	return statement, nil
}

func (m *Model) compiler(options Options) *compiler {
	return &compiler{
		Model: m, options: options, expander: expander{model: m},
		used: domain.Definitions{Dimensions: []domain.Dimension{}}, values: domain.Values{}, relations: names{},
	}
}

func (c *compiler) compile(q domain.Query) (Statement, error) {
	if err := c.read(q); err != nil {
		return Statement{}, err
	}
	for _, name := range q.Metrics {
		metric, err := c.metric(name)
		if err != nil {
			return Statement{}, err
		}
		if err := c.output(metric.Name, metric, func(whole *term) *term { return whole }); err != nil {
			return Statement{}, err
		}
	}
	statement, err := c.statement(q)
	if err == nil && statement.Before.IsBounded() {
		statement.coverage, statement.today = c.coverage(statement.Before), c.options.Calendar.Today
	}
	return statement, err
}

// read takes in all of a query but its metrics and its order.
func (c *compiler) read(q domain.Query) (err error) {
	switch {
	case len(q.Metrics) == 0:
		_, err := c.metric("")
		return fmt.Errorf("the query needs a metric: %w", err)
	case len(q.Metrics) > maxMetrics || len(q.By) > maxGroups || len(q.Where) > maxConditions || len(q.Order) > maxMetrics:
		return fmt.Errorf("a query can have %d metrics, %d groups and %d filters at most", maxMetrics, maxGroups, maxConditions)
	case q.Limit < 0:
		return errors.New("limit cannot be negative")
	}
	if c.period, err = c.options.Calendar.Resolve(c.givenText(q.From), c.givenText(q.Until), c.givenText(q.During)); err != nil {
		return err
	}
	for _, asked := range q.By {
		if err := c.groupBy(asked); err != nil {
			return err
		}
	}
	for _, asked := range q.Where {
		if c.isLeftOut(asked) {
			continue
		}
		condition, err := c.condition(asked)
		if err != nil {
			return err
		}
		c.conditions = append(c.conditions, condition)
	}
	if q.Compare != "" {
		distance, err := c.period.Distance(q.Compare, c.finest)
		c.distance = &distance
		return err
	}
	return nil
}

// given is the value of the run's parameter that a ":name" stands for, or else the value itself.
func (c *compiler) given(value any) any {
	name, isParameter := domain.ParameterIn(value)
	given, isGiven := c.options.Params[name]
	if !isParameter || !isGiven {
		return value
	}
	if date, isDate := given.(sqlstep.Date); isDate {
		return string(date)
	}
	return given
}

func (c *compiler) givenText(text string) string {
	switch value := c.given(text).(type) {
	case nil:
		return ""
	case time.Time:
		return value.Format(time.DateOnly)
	default:
		return fmt.Sprint(value)
	}
}

func (c *compiler) groupBy(asked string) error {
	if grain, isGrain := period.ParseGrain(asked); isGrain {
		if c.finest == "" || slices.Index(period.Grains(), grain) < slices.Index(period.Grains(), c.finest) {
			c.finest = grain
		}
		c.groups = append(c.groups, group{asked: asked, name: string(grain), grain: grain})
		return nil
	}
	f, err := c.field(asked)
	if err == nil {
		c.groups = append(c.groups, group{asked: asked, name: f.name, field: f})
	}
	return err
}

// output adds a column for a part of a metric, and one for the same in the period that is compared with.
func (c *compiler) output(name string, metric domain.Metric, part func(whole *term) *term) error {
	add := func(name string, role Role, shift period.Span) error {
		whole, err := c.expander.metric(metric.Name, setting{shift: shift})
		if err == nil {
			c.outputs = append(c.outputs, output{Column{Name: name, Role: role, Format: metric.Format}, part(whole)})
		}
		return err
	}
	if err := add(name, MetricRole, period.Span{}); err != nil || c.distance == nil {
		return err
	}
	return add(name+"_before", BeforeRole, *c.distance)
}

func (c *compiler) statement(q domain.Query) (Statement, error) {
	s := Statement{Values: c.values, Period: c.period}
	for _, g := range c.groups {
		role := FieldRole
		if g.field == nil {
			role = PeriodRole
		}
		s.Columns = append(s.Columns, Column{Name: g.name, Role: role})
	}
	for _, o := range c.outputs {
		s.Columns = append(s.Columns, o.Column)
	}
	taken := names{}
	for _, column := range s.Columns {
		if taken.unique(column.Name) != column.Name {
			return Statement{}, fmt.Errorf("the result would have two columns called %s; leave one out", column.Name)
		}
	}
	order, err := c.order(q.Order, s.Columns)
	if err != nil {
		return Statement{}, err
	}
	sql, err := c.assemble(order, q.Limit)
	if err != nil {
		return Statement{}, err
	}
	s.Assumptions = c.assumptions
	s.SQL = strings.ReplaceAll(sql, lineBreak, "\n")
	s.Definitions = domain.Definitions{Metrics: c.expander.seen, Dimensions: c.used.Dimensions}
	if c.distance != nil {
		s.Before = c.period.Earlier(*c.distance)
	}
	for _, g := range c.groups {
		if g.overlaps {
			s.Overlapping = append(s.Overlapping, g.name)
		}
	}
	return s, nil
}

// sortKey is a column of the result, by its position.
type sortKey struct {
	column     int
	descending bool
}

// order ends with the groups, so that ties fall the same way on every run.
func (c *compiler) order(asked []string, columns []Column) (keys []sortKey, err error) {
	add := func(key sortKey) {
		if len(c.groups) > 0 && !slices.ContainsFunc(keys, func(known sortKey) bool { return known.column == key.column }) {
			keys = append(keys, key)
		}
	}
	for _, text := range asked {
		name, descending := strings.CutPrefix(strings.TrimSpace(text), "-")
		at := slices.IndexFunc(columns, func(column Column) bool { return strings.EqualFold(column.Name, name) })
		if at < 0 {
			at = slices.IndexFunc(c.groups, func(g group) bool { return strings.EqualFold(g.asked, name) })
		}
		if at < 0 {
			return nil, fmt.Errorf("order: the result has no column %.80q; its columns are: %s. A minus before a name puts the largest first",
				name, choices(name, columns, func(column Column) string { return column.Name }))
		}
		add(sortKey{at, descending})
	}
	for i := range c.groups {
		add(sortKey{column: i})
	}
	return keys, nil
}
