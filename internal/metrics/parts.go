package metrics

import (
	"errors"
	"slices"

	"quern/internal/domain"
)

// CompileParts is Compile for one metric, with the parts that its value can be worked out from for any set of groups. Its
// columns are those of "by", then "numerator", and for a ratio or an average "denominator". With "compare", each of
// the two is followed by its NAME_before. A metric that is no ratio is its own numerator.
func (m *Model) CompileParts(q domain.Query, options Options) (Statement, error) {
	return repairable(m.compiler(options).compileParts(q))
}

func (c *compiler) compileParts(q domain.Query) (Statement, error) {
	if err := c.read(q); err != nil {
		return Statement{}, err
	}
	if len(q.Metrics) != 1 {
		return Statement{}, errors.New("the query must have exactly one metric")
	}
	metric, err := c.metric(q.Metrics[0])
	if err != nil {
		return Statement{}, err
	}
	var isRatio bool
	err = c.output("numerator", metric, func(whole *term) *term {
		numerator, denominator := c.split(whole)
		isRatio = denominator != nil
		return numerator
	})
	if err == nil && isRatio {
		err = c.output("denominator", metric, func(whole *term) *term {
			_, denominator := c.split(whole)
			return denominator
		})
	}
	if err != nil {
		return Statement{}, err
	}
	statement, err := c.statement(q)
	statement.Additive = !slices.ContainsFunc(c.outputs, func(o output) bool { return !o.term.addsUp() })
	return statement, err
}

func (t *term) isConstant() bool { return len(t.measures()) == 0 }

// split reads a term as a ratio. The denominator is nil if it is none.
func (m *Model) split(t *term) (numerator, denominator *term) {
	switch {
	case t.measure != nil:
		return m.splitAggregate(t)
	case t.op == "/" && !t.args[1].isConstant():
		denominator = t.args[1]
		if denominator.op == "nullif" && denominator.args[1].number == "0" {
			denominator = denominator.args[0]
		}
		return t.args[0], denominator
	case t.op == "*" && t.args[0].isConstant():
		numerator, denominator = m.split(t.args[1])
		return &term{op: "*", args: []*term{t.args[0], numerator}}, denominator
	case (t.op == "-" || t.op == "+") && t.args[0].isConstant() != t.args[1].isConstant():
		return m.splitOffset(t)
	case (t.op == "*" || t.op == "/") && t.args[1].isConstant():
		numerator, denominator = m.split(t.args[0])
		return &term{op: t.op, args: []*term{numerator, t.args[1]}}, denominator
	}
	return t, nil
}

// splitOffset reads 1 - a / b as (1 * b - a) / b.
func (m *Model) splitOffset(t *term) (numerator, denominator *term) {
	constant := slices.IndexFunc(t.args, (*term).isConstant)
	args := make([]*term, 2)
	if args[1-constant], denominator = m.split(t.args[1-constant]); denominator == nil {
		return t, nil
	}
	args[constant] = &term{op: "*", args: []*term{t.args[constant], denominator}}
	return &term{op: t.op, args: args}, denominator
}

// splitAggregate reads avg(x), and one total over another.
func (m *Model) splitAggregate(t *term) (numerator, denominator *term) {
	all := t.measure.sql.tokens
	var texts []string
	if sides := all.split("/"); len(sides) == 2 {
		if divisor := sides[1]; divisor.isCall("nullif") {
			sides[1] = divisor[2 : len(divisor)-1].split(",")[0]
		}
		if isSingleTotal(sides[0]) && len(outline(sides[1])) == 1 && isTotal(sides[1]) {
			texts = []string{sides[0].String(), sides[1].String()}
		}
	} else if all.isCall("avg") && !all[2].is("DISTINCT") {
		texts = []string{"sum" + all[1:].String(), "count" + all[1:].String()}
	}
	var parts []*term
	for _, text := range texts {
		part := *t.measure
		sql, err := m.parse(text, part.table)
		if err != nil {
			return t, nil
		}
		part.sql = sql
		parts = append(parts, &term{measure: &part})
	}
	if parts == nil {
		return t, nil
	}
	return parts[0], parts[1]
}

func isSingleTotal(all tokens) bool {
	return isTotal(all) && len(all.split("+")) == 1 && len(all.split("-")) == 1
}

// addsUp reports whether a term over a set of rows is the sum of itself over the set's parts.
func (t *term) addsUp() bool { return t.isSumOf(addsUp) }

// isSumOf reports whether a term is a sum of multiples of such aggregates.
func (t *term) isSumOf(such func(aggregate tokens) bool) bool {
	is := func(arg int) bool { return t.args[arg].isSumOf(such) }
	switch t.op {
	case "":
		return t.measure != nil && such(t.measure.sql.tokens)
	case "neg":
		return is(0)
	case "+", "-":
		return is(0) && is(1)
	case "coalesce":
		return is(0) && t.args[1].number == "0"
	case "*", "/":
		return is(0) && t.args[1].isConstant() || t.op == "*" && t.args[0].isConstant() && is(1)
	}
	return false
}
