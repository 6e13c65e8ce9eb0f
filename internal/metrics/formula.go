package metrics

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// term is a node of a formula. A leaf is a number, or a metric's name until that is replaced by what it stands for.
type term struct {
	op      string // + - * /, "neg", a function's name, or empty for a leaf
	args    []*term
	number  string
	name    string
	measure *measure
}

// functions gives the fewest and the most arguments of each.
var functions = map[string][2]int{"coalesce": {2, 10}, "nullif": {2, 2}, "abs": {1, 1}}

const maxFormulaBytes = 2000

var (
	formulaToken  = regexp.MustCompile(`(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|[\pL_][\pL\pN\pM_]*|\S`)
	formulaNumber = regexp.MustCompile(`^\.?\d`)
	formulaName   = regexp.MustCompile(`^[\pL_]`)
)

// formulaParser keeps its first error, and reads nothing after it.
type formulaParser struct {
	rest []string
	err  error
}

func parseFormula(text string) (*term, error) {
	if len(text) > maxFormulaBytes {
		return nil, fmt.Errorf("its formula is longer than %d characters", maxFormulaBytes)
	}
	p := &formulaParser{rest: formulaToken.FindAllString(text, -1)}
	whole := p.sum()
	if len(p.rest) > 0 {
		p.fail()
	}
	return whole, p.err
}

func (p *formulaParser) fail() {
	if p.err == nil {
		place := "its end"
		if len(p.rest) > 0 {
			place = fmt.Sprintf("%.40q", p.rest[0])
		}
		p.err = fmt.Errorf("its formula cannot be read at %s; a formula has metrics, numbers, + - * /, parentheses, "+
			"coalesce(a, b), nullif(a, b) and abs(a)", place)
	}
	p.rest = nil
}

// take consumes the next token if it is one of those given.
func (p *formulaParser) take(symbols ...string) string {
	if len(p.rest) == 0 || !slices.Contains(symbols, p.rest[0]) {
		return ""
	}
	return p.next()
}

func (p *formulaParser) next() string {
	first := p.rest[0]
	p.rest = p.rest[1:]
	return first
}

func (p *formulaParser) sum() *term     { return p.chain(p.product, "+", "-") }
func (p *formulaParser) product() *term { return p.chain(p.operand, "*", "/") }

func (p *formulaParser) chain(operand func() *term, ops ...string) *term {
	left := operand()
	for op := p.take(ops...); op != ""; op = p.take(ops...) {
		left = &term{op: op, args: []*term{left, operand()}}
	}
	return left
}

func (p *formulaParser) operand() *term {
	switch {
	case len(p.rest) == 0:
	case p.take("-") != "":
		return &term{op: "neg", args: []*term{p.operand()}}
	case p.take("(") != "":
		return p.closed(p.sum())
	case formulaNumber.MatchString(p.rest[0]):
		return &term{number: p.next()}
	case len(p.rest) > 1 && p.rest[1] == "(":
		return p.call()
	case formulaName.MatchString(p.rest[0]):
		return &term{name: p.next()}
	}
	p.fail()
	return &term{}
}

func (p *formulaParser) call() *term {
	called := &term{op: strings.ToLower(p.rest[0])}
	arity, known := functions[called.op]
	if !known {
		p.fail()
		return called
	}
	p.rest = p.rest[2:]
	called.args = []*term{p.sum()}
	for len(called.args) < arity[1] && p.take(",") != "" {
		called.args = append(called.args, p.sum())
	}
	if len(called.args) < arity[0] {
		p.fail()
	}
	return p.closed(called)
}

func (p *formulaParser) closed(inner *term) *term {
	if p.take(")") == "" {
		p.fail()
	}
	return inner
}

// leaves lists the numbers, names and measures, from left to right.
func (t *term) leaves() (all []*term) {
	if t.op == "" {
		return []*term{t}
	}
	for _, arg := range t.args {
		all = append(all, arg.leaves()...)
	}
	return all
}

func (t *term) measures() (all []*measure) {
	for _, leaf := range t.leaves() {
		if leaf.measure != nil {
			all = append(all, leaf.measure)
		}
	}
	return all
}

// write gives a term's SQL. leaf spells a measure, which is an operand if arithmetic is done on it.
func (t *term) write(d dialect, leaf func(m *measure, isOperand bool) string, isOperand bool) string {
	if t.measure != nil {
		return leaf(t.measure, isOperand)
	}
	_, isCall := functions[t.op]
	args := make([]string, len(t.args))
	for i, arg := range t.args {
		args[i] = arg.write(d, leaf, !isCall || isOperand && t.op != "coalesce")
		if _, argIsCall := functions[arg.op]; !isCall && t.op != "/" && arg.op != "" && !argIsCall {
			args[i] = "(" + args[i] + ")"
		}
	}
	switch {
	case t.op == "":
		return t.number
	case isCall:
		return t.op + "(" + strings.Join(args, ", ") + ")"
	case t.op == "neg":
		return "-" + args[0]
	case t.op == "/":
		return d.divide(args[0], args[1])
	}
	return args[0] + " " + t.op + " " + args[1]
}
