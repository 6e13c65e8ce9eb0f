package importer

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"quern/sqlstep"
)

// dialect is an engine's name, or empty for standard SQL.
type dialect string

const (
	postgres dialect = "postgres"
	duckDB   dialect = "duckdb"
	mySQL    dialect = "mysql"
	trino    dialect = "trino"
)

var plainName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

func (d dialect) quoteMark() string {
	if d == mySQL {
		return "`"
	}
	return `"`
}

func (d dialect) quote(name string) string {
	if name == "" || plainName.MatchString(name) {
		return name
	}
	mark := d.quoteMark()
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// unquote gives the name that a token spells, or nothing if it is no name.
func (d dialect) unquote(token string) string {
	mark := d.quoteMark()
	switch {
	case plainName.MatchString(token):
		return token
	case len(token) > 2 && strings.HasPrefix(token, mark) && strings.HasSuffix(token, mark):
		return strings.ReplaceAll(token[1:len(token)-1], mark+mark, mark)
	}
	return ""
}

// tokens are the words and symbols of some SQL, and a space for each stretch of white space and comments.
type tokens []string

func (d dialect) tokens(sql string) tokens {
	all := sqlstep.Tokens(string(d), sql)
	if len(all) > 0 && all[len(all)-1] == " " {
		return all[:len(all)-1]
	}
	return all
}

// tidy puts SQL on one line with no comments, so that more can be written after it.
func (d dialect) tidy(sql string) string { return d.tokens(sql).String() }

func (all tokens) String() string { return strings.Join(all, "") }

// next is the position of the first token after i that is no space.
func (all tokens) next(i int) int {
	if i+1 < len(all) && all[i+1] == " " {
		return i + 2
	}
	return i + 1
}

// is compares a token with words in lower case and symbols. Beyond the end it is none of them.
func (all tokens) is(i int, words ...string) bool {
	return i < len(all) && slices.Contains(words, strings.ToLower(all[i]))
}

func (all tokens) has(words ...string) bool {
	return slices.ContainsFunc(all, func(token string) bool { return slices.Contains(words, strings.ToLower(token)) })
}

// closer finds the partner of an opening parenthesis, or the last token.
func (all tokens) closer(open int) int {
	depth := 0
	for i := open; i < len(all); i++ {
		switch all[i] {
		case "(":
			depth++
		case ")":
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(all) - 1
}

// dotted reads a name such as schema.table.column, and gives the position of its last token.
func (d dialect) dotted(all tokens, i int) (path []string, last int) {
	for last = i; i < len(all) && d.unquote(all[i]) != ""; i += 2 {
		path, last = append(path, d.unquote(all[i])), i
		if !all.is(i+1, ".") {
			break
		}
	}
	return path, last
}

// path gives the parts of a text that is one dotted name, and otherwise nothing.
func (d dialect) path(sql string) []string {
	all := d.tokens(sql)
	if path, last := d.dotted(all, 0); last == len(all)-1 {
		return path
	}
	return nil
}

// column gives the name of the column that an expression is, or nothing if it is anything more.
func (d dialect) column(sql string) string {
	if path := d.path(sql); len(path) == 1 && !d.tokens(sql).is(0, constants...) {
		return path[0]
	}
	return ""
}

var (
	constants = strings.Fields("null true false unknown current_date current_time current_timestamp localtime localtimestamp current_user")
	// An operand follows each of these.
	leadIns = strings.Fields("and or not case when then else between like ilike rlike regexp in from for distinct order by where to both leading trailing")
	// These are the same after an operand, and otherwise name columns.
	infixes = strings.Fields("zone escape div mod xor")
	// The first argument of these may be a unit, such as day, which is no column.
	unitCalls = strings.Fields("extract dateadd datediff date_diff date_part date_trunc timestampadd timestampdiff")
	units     = strings.Fields("epoch second minute hour day dow doy isodow week month quarter year")
)

var errSubquery = errors.New("it has a subquery, whose columns cannot be told from the table's")

// respell writes an expression with each of its columns replaced.
func (d dialect) respell(sql string, spell func(path []string) (string, error)) (string, error) {
	all := d.tokens(sql)
	if all.has("select") {
		return "", errSubquery
	}
	var written strings.Builder
	wantsOperand, unitAt := true, -1
	for i := 0; i < len(all); i++ {
		path, last := d.dotted(all, i)
		text, after := all[i:last+1].String(), all.next(last)
		switch {
		case text == " ":
		case len(path) == 0:
			wantsOperand = strings.ContainsAny(text[:1], "(,+-*/%<>=!|&^~[")
		case last == i && (all.is(i, leadIns...) || !wantsOperand && all.is(i, infixes...)):
			wantsOperand = true
		case all.is(i, unitCalls...) && all.is(after, "("):
			unitAt = all.next(after)
		case !wantsOperand, all.is(after, "("), last == i && all.is(i, constants...), i == unitAt && all.is(i, units...),
			after < len(all) && strings.ContainsAny(all[after][:1], "'0123456789"): // as in DATE '2024-01-31' and INTERVAL 1 day
			wantsOperand = false
		default:
			var err error
			if text, err = spell(path); err != nil {
				return "", err
			}
			wantsOperand = false
		}
		written.WriteString(text)
		i = last
	}
	return written.String(), nil
}

// qualify puts a table's name before each column of an expression over that table.
func (d dialect) qualify(sql, tableName string) (string, error) {
	return d.respell(sql, func(path []string) (string, error) {
		for i := range path {
			path[i] = d.quote(path[i])
		}
		return tableName + "." + strings.Join(path, "."), nil
	})
}

// within writes an expression for a definition on its own table. The compiler, which has the catalog, finds the columns
// of all but the plainest.
func (d dialect) within(t table, sql string) string {
	if column := d.column(sql); column != "" {
		return t.name + "." + d.quote(column)
	}
	return d.tidy(sql)
}

// operand makes an expression safe beside any operator.
func (d dialect) operand(sql string) string {
	all := d.tokens(sql)
	isCall := all.is(1, "(") && !all.is(0, "not") && all.closer(1) == len(all)-1
	if isCall || d.path(sql) != nil {
		return sql
	}
	return "(" + sql + ")"
}
