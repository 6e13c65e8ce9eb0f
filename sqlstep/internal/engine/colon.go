package engine

import "strings"

// reference is a :name in a statement, from its colon to the end of its name.
type reference struct {
	name       string
	start, end int
	// optional marks list[:n], which is a slice up to the column n unless a parameter has that name.
	optional bool
}

// Parameters lists the names in sql that need a value, each once, in the order in which they come.
func (s Syntax) Parameters(sql string) (names []string) {
	seen := map[string]bool{}
	for _, found := range s.references(sql) {
		if !found.optional && !seen[found.name] {
			seen[found.name], names = true, append(names, found.name)
		}
	}
	return names
}

// bracket is an open pair of brackets.
type bracket struct {
	subscript bool // as in list[1:n]
	pairs     bool // a colon here may follow a key or a bound, as in {k :v}, [1 :n] or JSON_OBJECT(k :v)
}

// references tells parameters from the other uses of a colon: slices, struct literals, JSON objects, lambdas and
// DuckDB's aliases. Those follow an operand, and a parameter is an operand itself, so it cannot follow one.
func (s Syntax) references(sql string) (found []reference) {
	tokens := s.Locate(sql)
	open, inLambda := []bracket{{}}, false
	for i, token := range tokens {
		before, name, inner := tokens.At(i-1), tokens.At(i+1), open[len(open)-1]
		switch {
		case token.Is("["):
			open = append(open, bracket{pairs: true, subscript: tokens.endsOperand(i-1) && !before.Is("ARRAY")})
		case token.Is("{", "("):
			open = append(open, bracket{pairs: token.Is("{") || before.Is("JSON_OBJECT", "JSON_OBJECTAGG")})
		case token.Is("]", "}", ")") && len(open) > 1:
			open = open[:len(open)-1]
		case token.Is(":") && name.isName() && name.Start == token.End():
			glued := before.End() == token.Start
			separates := tokens.endsOperand(i-1) && (glued || inner.pairs || before.Kind == String)
			followsName := before.Kind == Word && (inLambda && !before.Is("LAMBDA") || glued && (inner.pairs || before.Is("KEY", "VALUE")))
			if !separates && !followsName {
				found = append(found, reference{name.Text, token.Start, name.End(), inner.subscript && before.Is("[")})
			}
		}
		isVariable := before.Is("LAMBDA", ",") && (tokens.endsOperand(i) || token.Is(unreserved...))
		inLambda = token.Is("LAMBDA") || inLambda && (isVariable || token.Is(",") && !before.Is("LAMBDA"))
	}
	return found
}

func (t Token) isName() bool { return t.Kind == Word && (t.Text[0] < '0' || t.Text[0] > '9') }

var (
	// leadIns are the keywords that an operand can follow. The unreserved ones may also name a lambda's variable.
	leadIns = append(strings.Fields(`SELECT DISTINCT ALL WHERE HAVING QUALIFY ON BY AND OR XOR NOT IN BETWEEN SYMMETRIC LIKE ILIKE RLIKE
		REGEXP GLOB TO ESCAPE CASE WHEN THEN ELSE LIMIT OFFSET INTERVAL FROM FOR PLACING BOTH LEADING TRAILING DIV MOD BINARY VARIADIC`), unreserved...)
	unreserved = strings.Fields("KEY VALUE FIRST NEXT ZONE ROWS RANGE GROUPS")
)

func (l Located) endsOperand(i int) bool {
	token := l.At(i)
	if token.Kind == Word {
		return l.At(i-1).Is(".", ":") || !token.Is(leadIns...)
	}
	return token.Kind > Space || token.Is(")", "]", "}")
}
