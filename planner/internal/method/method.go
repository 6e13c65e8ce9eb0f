// Package method holds the textbook methods of statistics as ready code and words. A small model can name the columns for
// a t-test, but its own code for one is seldom right.
package method

import (
	_ "embed"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"quern/frame"
	"quern/planner/internal/words"
)

// Method is one entry of methods.yaml, which explains its fields.
type Method struct {
	Name, Pattern, Unless string
	Rows                  string // what a query must select
	Roles                 []Role
	Groups                string // "two" or "several", if it compares the groups of its second role
	Code, Answer          string
}

// Role is a part that a column plays.
type Role struct{ Name, Takes string }

const takesRest = "rest"

var (
	//go:embed methods.yaml
	methodsText []byte
	methods     = func() (list []Method) {
		if err := yaml.Unmarshal(methodsText, &list); err != nil {
			panic(err)
		}
		return list
	}()

	// variant marks a question that none of the methods answers as it stands.
	variant = regexp.MustCompile(`(?i)\b(paired|one[- ](sided|tailed)|weighted|robust|interaction|quadratic|polynomial|log|forecast|predict|` +
		`(for|in|within) (each|every)|separately)\b`)
)

// For is the method that a question names. It is nil if there is none.
func For(question string) *Method {
	matches := func(pattern string) bool {
		return pattern != "" && regexp.MustCompile("(?i)"+pattern).MatchString(question)
	}
	at := slices.IndexFunc(methods, func(m Method) bool { return matches(m.Pattern) })
	if at < 0 || matches(methods[at].Unless) || variant.MatchString(question) {
		return nil
	}
	return &methods[at]
}

// Cast names the column for each role but "rest", in order.
type Cast []string

var identifier = regexp.MustCompile(`(?i)(^|_)id$`)

// Casts are all the ways in which a table's columns can fill the roles. Ids fill none. Two roles that take the same are
// interchangeable, so only one order of them is given. A question that says which column is the outcome decides that.
func (m *Method) Casts(question string, columns []frame.Column) []Cast {
	columns, casts := usable(columns), []Cast{nil}
	if len(columns) < len(m.Roles) {
		return nil
	}
	for i, role := range m.Roles {
		if role.Takes == takesRest {
			break
		}
		var longer []Cast
		for _, cast := range casts {
			candidates := columns
			if i > 0 && m.Roles[i-1].Takes == role.Takes {
				candidates = columns[1+slices.IndexFunc(columns, func(c frame.Column) bool { return c.Name == cast[i-1] }):]
			}
			for _, column := range candidates {
				if role.fits(column) && !slices.Contains(cast, column.Name) {
					longer = append(longer, append(slices.Clip(cast), column.Name))
				}
			}
		}
		casts = longer
	}
	if m.Roles[0].Name == "outcome" {
		return withNamedOutcome(question, casts)
	}
	return casts
}

var outcomePhrase = regexp.MustCompile(`(?i)\b(?:regress|(?:regression|slope) of) (.+?) (?:on|against) |` +
	`\b(?:effect|impact|influence) of .+? on (.+?)(?:[,.?]| in | among | across | for |$)`)

// withNamedOutcome keeps the cast whose outcome has the most words of y in "regress y on x" or "the effect of x on y".
func withNamedOutcome(question string, casts []Cast) []Cast {
	match := outcomePhrase.FindStringSubmatch(question)
	if match == nil {
		return casts
	}
	named, most := words.Of(match[1]+match[2]), 0
	shared := func(cast Cast) int { return named.In(cast[0]).Len() }
	for _, cast := range casts {
		most = max(most, shared(cast))
	}
	return slices.DeleteFunc(casts, func(cast Cast) bool { return shared(cast) < most })
}

func usable(columns []frame.Column) []frame.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c frame.Column) bool { return identifier.MatchString(c.Name) })
}

var calendar = regexp.MustCompile(`(?i)^(day|week|month|quarter|year)$`)

func (r Role) fits(column frame.Column) bool {
	kind := column.Type
	if r.Name == "outcome" && calendar.MatchString(column.Name) { // Nothing explains the passing of time.
		return false
	}
	switch r.Takes {
	case "number":
		return kind.Numeric()
	case "flag":
		return kind.Numeric() || kind == frame.Boolean
	}
	return true
}
