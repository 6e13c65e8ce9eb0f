package importer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// term is arithmetic as a metric's formula writes it.
type term struct {
	text string
	// mayBeWhole is set unless SQL would give it a type with fractions.
	mayBeWhole bool
}

// formulaReader translates SQL arithmetic into a formula. It keeps its first error, and reads nothing after it.
type formulaReader struct {
	dialect dialect
	rest    []string
	metric  func(name string) (term, error)
	// dividesWholes is set by a division that some databases would round down.
	dividesWholes bool
	err           error
}

const maxFormulaBytes = 2000

var (
	formulaToken = regexp.MustCompile(`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[\pL_][\pL\pN_]*|::|\S`)
	number       = regexp.MustCompile(`^\.?\d`)
	// formulaCalls gives a formula's name for each function of SQL that it has.
	formulaCalls = map[string]string{"coalesce": "coalesce", "ifnull": "coalesce", "nvl": "coalesce", "nullif": "nullif", "abs": "abs"}
	errTooLong   = fmt.Errorf("its formula is longer than %d characters", maxFormulaBytes)
)

// readFormula asks for the metric behind each name in sql.
func (d dialect) readFormula(sql string, metric func(name string) (term, error)) (whole term, dividesWholes bool, err error) {
	if sql = d.tidy(sql); len(sql) > maxFormulaBytes {
		return term{}, false, errTooLong
	}
	r := &formulaReader{dialect: d, rest: formulaToken.FindAllString(sql, -1), metric: metric}
	whole = r.sum()
	switch {
	case len(r.rest) > 0:
		r.refuse()
	case len(whole.text) > maxFormulaBytes:
		r.fail(errTooLong)
	case len(namesIn(whole.text)) == 0:
		r.fail(errors.New("its expression names no metric"))
	}
	return whole, r.dividesWholes, r.err
}

// namesIn lists the metrics that a formula names.
func namesIn(formula string) (names []string) {
	all := tokens(formulaToken.FindAllString(formula, -1))
	for i, token := range all {
		if plainName.MatchString(token) && !all.is(i+1, "(") {
			names = append(names, token)
		}
	}
	return names
}

func (r *formulaReader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
	r.rest = nil
}

func (r *formulaReader) refuse() {
	if len(r.rest) == 0 {
		r.fail(errors.New("its expression is incomplete"))
		return
	}
	r.fail(fmt.Errorf("its expression uses %.40q, and a formula has only metrics, numbers, + - * /, coalesce, nullif and abs", r.rest[0]))
}

// take consumes the next token if it is one of those given.
func (r *formulaReader) take(words ...string) (taken string) {
	if tokens(r.rest).is(0, words...) {
		taken, r.rest = strings.ToLower(r.rest[0]), r.rest[1:]
	}
	return taken
}

func (r *formulaReader) expect(word string) {
	if r.take(word) == "" {
		r.refuse()
	}
}

func (r *formulaReader) sum() term     { return r.chain(r.product, "+", "-") }
func (r *formulaReader) product() term { return r.chain(r.factor, "*", "/") }

func (r *formulaReader) chain(operand func() term, ops ...string) term {
	left := operand()
	for op := r.take(ops...); op != ""; op = r.take(ops...) {
		right := operand()
		left = term{left.text + " " + op + " " + right.text, left.mayBeWhole && right.mayBeWhole}
		r.dividesWholes = r.dividesWholes || op == "/" && left.mayBeWhole
	}
	return left
}

func (r *formulaReader) factor() term {
	if r.take("-") != "" {
		inner := r.factor()
		return term{"-" + inner.text, inner.mayBeWhole}
	}
	value := r.atom()
	for r.take("::") != "" {
		r.wideType()
		value.mayBeWhole = false
	}
	return value
}

func (r *formulaReader) atom() term {
	switch {
	case len(r.rest) == 0:
	case r.take("(") != "":
		inner := r.sum()
		r.expect(")")
		return term{"(" + inner.text + ")", inner.mayBeWhole}
	case number.MatchString(r.rest[0]):
		digits := r.rest[0]
		r.rest = r.rest[1:]
		return term{digits, !strings.ContainsAny(digits, ".eE")}
	case r.take("cast") != "":
		return r.cast()
	case tokens(r.rest).is(1, "("):
		return r.call()
	case plainName.MatchString(r.rest[0]) && !tokens(r.rest).is(0, slices.Concat(leadIns, constants)...):
		value, err := r.metric(r.rest[0])
		if r.rest = r.rest[1:]; err != nil {
			r.fail(err)
		}
		return value
	}
	r.refuse()
	return term{}
}

func (r *formulaReader) call() term {
	name := formulaCalls[strings.ToLower(r.rest[0])]
	if name == "" {
		r.refuse()
		return term{}
	}
	r.rest = r.rest[2:]
	first := r.sum()
	args := []string{first.text}
	for r.take(",") != "" {
		args = append(args, r.sum().text)
	}
	r.expect(")")
	if fits := map[string]bool{"abs": len(args) == 1, "nullif": len(args) == 2, "coalesce": len(args) >= 2 && len(args) <= 10}; !fits[name] {
		r.fail(fmt.Errorf("its expression gives %s %d arguments", name, len(args)))
	}
	return term{name + "(" + strings.Join(args, ", ") + ")", first.mayBeWhole}
}

// cast drops a cast that only keeps a division exact, as a formula's always is.
func (r *formulaReader) cast() term {
	r.expect("(")
	inner := r.sum()
	r.expect("as")
	r.wideType()
	r.expect(")")
	if strings.Contains(inner.text, " ") {
		return term{text: "(" + inner.text + ")"}
	}
	return term{text: inner.text}
}

func (r *formulaReader) wideType() {
	wide := []string{"float", "float8", "float64", "double", "real"}
	if r.dialect == postgres { // Elsewhere these have a scale even when none is given.
		wide = append(wide, "numeric", "decimal")
	}
	if r.take(wide...) == "" || r.take("(") != "" {
		r.fail(errors.New("its expression casts to a type that rounds, which a formula cannot do"))
	}
	r.take("precision")
}

// roundsDivision reports whether the engine drops the fraction when it divides whole numbers.
func (d dialect) roundsDivision() bool { return d == postgres || d == trino }
