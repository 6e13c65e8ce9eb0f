package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/sqlstep"
)

// expression is a definition's SQL with its columns found, so that it can be written under any aliases.
type expression struct {
	tokens tokens
	refs   []reference
	strays []string // bare names that its table has no column for
}

// reference is a column, as the tokens from first up to end spell it. Until parse places it, it begins at 0.
type reference struct {
	first, end int
	table      *table
	column     *sqlstep.Column
}

// parse reads one SQL expression. A bare name is a column of whichever of the homes has it.
func (m *Model) parse(sql string, homes ...*table) (expression, error) {
	e := expression{tokens: m.dialect.tokens(sql)}
	if err := e.checkWhole(); err != nil {
		return expression{}, err
	}
	var subquery tokens
	subqueryEnd := 0
	for i := 0; i < len(e.tokens); i++ {
		if i >= subqueryEnd && e.tokens[i].is("(") && e.tokens.at(i+1).is("SELECT", "WITH") {
			subqueryEnd = e.tokens.closer(i)
			subquery = e.tokens[i:subqueryEnd]
		}
		path, end := e.tokens.dotted(i)
		if len(path) == 0 {
			continue
		}
		first := i
		i = end - 1
		if e.tokens.at(first-1).is(".", "::", ":", "AS") || e.tokens.at(end).is("(") {
			continue
		}
		var ref reference
		var err error
		switch {
		case first < subqueryEnd:
			ref = m.outerColumn(path, subquery)
		case len(path) > 1:
			ref, err = m.qualifiedColumn(path, homes)
		case e.tokens.isOperand(first):
			ref = bareColumn(path[0], homes)
			if ref.column == nil {
				e.strays = append(e.strays, path[0])
			}
		}
		if err != nil {
			return expression{}, err
		}
		if ref.column != nil {
			ref.first, ref.end = first, first+ref.end
			e.refs = append(e.refs, ref)
		}
	}
	return e, nil
}

// checkWhole makes sure that the text cannot reach out of the place where it is put.
func (e expression) checkWhole() error {
	if len(e.tokens) == 0 {
		return errors.New("it is empty")
	}
	open := 0
	for _, t := range e.tokens {
		switch {
		case t.is("("):
			open++
		case t.is(")"):
			open--
		case strings.ContainsAny(t.text[:1], `'"`) && !strings.HasSuffix(t.text[1:], t.text[:1]):
			return errors.New("a quote is not closed")
		case t.is(";") || strings.Contains(t.text, lineBreak) || t.depth == 0 && t.is("SELECT", "WHERE"):
			return errors.New("write one expression, not a statement; a condition on the rows belongs in filter")
		}
		if open < 0 {
			break
		}
	}
	if open != 0 {
		return errors.New("its parentheses do not match")
	}
	return nil
}

func (m *Model) qualifiedColumn(path []string, homes []*table) (reference, error) {
	last := len(path) - 1
	t, err := m.tableAt(path[:last])
	if i := slices.IndexFunc(homes, func(home *table) bool { return last == 1 && strings.EqualFold(home.Name, path[0]) }); i >= 0 {
		t, err = homes[i], nil
	}
	switch structure := bareColumn(path[0], homes); {
	case err == nil && t.column(path[last]) == nil:
		return reference{}, t.lacks(path[last])
	case err == nil:
		return reference{table: t, column: t.column(path[last]), end: 2*len(path) - 1}, nil
	case structure.column != nil: // The rest names a field within it.
		return structure, nil
	case last > 1 && errors.Is(err, errNoTable):
		if ref, shorterErr := m.qualifiedColumn(path[:last], homes); shorterErr == nil {
			return ref, nil
		}
	}
	return reference{}, err
}

func bareColumn(name string, homes []*table) reference {
	having := slices.DeleteFunc(slices.Clone(homes), func(t *table) bool { return t.column(name) == nil })
	if len(having) != 1 {
		return reference{}
	}
	return reference{table: having[0], column: having[0].column(name), end: 1}
}

// outerColumn finds a subquery's table.column, unless the subquery names that table or alias itself.
func (m *Model) outerColumn(path []string, subquery tokens) reference {
	if len(path) < 2 {
		return reference{}
	}
	for i, t := range subquery {
		if strings.EqualFold(t.name, path[len(path)-2]) && !subquery.at(i+1).is(".") {
			return reference{}
		}
	}
	ref, _ := m.qualifiedColumn(path, nil) // What is not found is the database's to judge.
	return ref
}

var (
	leadIns  = strings.Fields("DISTINCT ALL CASE WHEN THEN ELSE AND OR XOR NOT BETWEEN LIKE ILIKE REGEXP FROM WHERE BY IN FOR ZONE DIV MOD INTERVAL")
	keywords = append(strings.Fields("NULL TRUE FALSE ORDER PARTITION BOTH LEADING TRAILING"), leadIns...)
)

// isOperand tells a bare name from the same word as a keyword, as in EXTRACT(year FROM t), DATE '2024-01-31' or INTERVAL 1 day.
func (all tokens) isOperand(i int) bool {
	before := all.at(i - 1)
	switch {
	case all[i].text != all[i].name:
		return true
	case all[i].is(keywords...), all.at(i + 1).isString():
		return false
	case before.is("("):
		return !all.at(i-2).is("EXTRACT", "TIMESTAMPDIFF", "TIMESTAMPADD")
	case before.name != "":
		return before.is(leadIns...)
	}
	return !before.is(")", "]") && !before.isNumber() && !before.isString()
}

// plainColumn is nil unless the expression is one column.
func (e expression) plainColumn() *sqlstep.Column {
	if len(e.refs) == 1 && e.refs[0].first == 0 && e.refs[0].end == len(e.tokens) {
		return e.refs[0].column
	}
	return nil
}

// write gives the SQL with each reference spelled anew.
func (e expression) write(spell func(i int, ref reference) string) string {
	var written tokens
	next := 0
	for i, ref := range e.refs {
		written = append(append(written, e.tokens[next:ref.first]...), token{text: spell(i, ref), spaced: e.tokens[ref.first].spaced})
		next = ref.end
	}
	return append(written, e.tokens[next:]...).String()
}

// operand makes the written expression safe beside any operator.
func (e expression) operand(written string) string {
	if e.plainColumn() != nil || e.tokens.isCall() {
		return written
	}
	return "(" + written + ")"
}

// columnAt reads a table.column.
func (m *Model) columnAt(text string) (expression, error) {
	path, isName := m.dialect.splitName(text)
	if !isName { // such as: order details.unit price
		path = strings.Split(text, ".")
	}
	if len(path) < 2 {
		return expression{}, fmt.Errorf("%.80q is not a table.column", text)
	}
	last := len(path) - 1
	t, err := m.tableAt(path[:last])
	if err != nil {
		return expression{}, err
	}
	if t.column(path[last]) == nil {
		return expression{}, t.lacks(path[last])
	}
	return expression{tokens: tokens{{text: text}}, refs: []reference{{end: 1, table: t, column: t.column(path[last])}}}, nil
}
