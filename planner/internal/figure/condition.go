package figure

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

const maxComparisons = 32

// condition holds if all the comparisons of any one group do.
type condition struct {
	text   string
	groups [][]comparison
}

type comparison struct {
	left, right operand
	operator    string
}

// operand is a reference, or else a literal.
type operand struct {
	text      string
	reference *reference
	literal   value
}

var (
	// Quoted text is matched only to be passed over.
	inQuotes  = quoted + `|\B'[^']*'\B`
	joiners   = regexp.MustCompile(inQuotes + `|\s(?i:and|or)\s`)
	operators = regexp.MustCompile(inQuotes + `|[=!<>]=|<>|[=<>]`)

	textLiteral   = regexp.MustCompile(`(?s)^(?:` + quoted + `|'[^']*')$`)
	escape        = regexp.MustCompile(`\\(["\\])`)
	bareFraction  = regexp.MustCompile(`^(-?)\.`)
	looksLikeName = regexp.MustCompile(`^[\pL_]`)
)

// splitAt cuts text at each match that is not in quotes.
func splitAt(pattern *regexp.Regexp, text string) (parts, marks []string) {
	done := 0
	for _, match := range pattern.FindAllStringIndex(text, -1) {
		if mark := text[match[0]:match[1]]; mark[0] != '"' && mark[0] != '\'' {
			parts, marks = append(parts, strings.TrimSpace(text[done:match[0]])), append(marks, strings.ToLower(strings.TrimSpace(mark)))
			done = match[1]
		}
	}
	return append(parts, strings.TrimSpace(text[done:])), marks
}

func parseCondition(text string) (*condition, error) {
	parts, joins := splitAt(joiners, text)
	if len(parts) > maxComparisons {
		return nil, fmt.Errorf("a condition can have %d comparisons at most", maxComparisons)
	}
	c := &condition{text: text}
	for i, part := range parts {
		next, err := parseComparison(part)
		if err != nil {
			return nil, err
		}
		if i == 0 || joins[i-1] == "or" {
			c.groups = append(c.groups, nil)
		}
		c.groups[len(c.groups)-1] = append(c.groups[len(c.groups)-1], next)
	}
	return c, nil
}

func parseComparison(text string) (c comparison, err error) {
	sides, marks := splitAt(operators, text)
	switch len(sides) {
	case 1: // A boolean cell needs no comparison.
		sides, marks = append(sides, "true"), []string{"=="}
	case 2:
	default:
		return c, errors.New("a comparison has two sides; join several with and or or")
	}
	switch c.operator = marks[0]; c.operator {
	case "=":
		c.operator = "=="
	case "<>":
		c.operator = "!="
	}
	if c.left, err = parseOperand(sides[0]); err != nil {
		return c, err
	}
	c.right, err = parseOperand(sides[1])
	return c, err
}

func parseOperand(text string) (operand, error) {
	side := operand{text: text, literal: numberValue(bareFraction.ReplaceAllString(text, "${1}0."))}
	switch lower := strings.ToLower(text); {
	case side.literal.kind == number || lower == "null":
	case lower == "true" || lower == "false":
		side.literal = value{kind: boolean, text: lower}
	case textLiteral.MatchString(text):
		side.literal = value{kind: characters, text: escape.ReplaceAllString(text[1:len(text)-1], "$1")}
	case looksLikeName.MatchString(text):
		side.reference = new(parseReference(text))
	default:
		return side, errors.New(`each side of a comparison is a cell, len, a plain number, "text" or null, with no brackets or arithmetic`)
	}
	return side, nil
}

// operands are none for an {{else}}, whose condition is nil.
func (c *condition) operands() (all []operand) {
	if c == nil {
		return nil
	}
	for _, each := range slices.Concat(c.groups...) {
		all = append(all, each.left, each.right)
	}
	return all
}

// holds reads no more than it must, so that "len s > 1 and s.n[1] > 0" is safe on a table of one row.
func (c *condition) holds(read func(operand) (value, error)) (bool, error) {
	for _, group := range c.groups {
		if all, err := allHold(group, read); all || err != nil {
			return all, err
		}
	}
	return false, nil
}

func allHold(group []comparison, read func(operand) (value, error)) (bool, error) {
	for _, each := range group {
		left, err := read(each.left)
		if err != nil {
			return false, err
		}
		right, err := read(each.right)
		if err != nil {
			return false, err
		}
		if holds, err := compare(left, each.operator, right); !holds || err != nil {
			return false, err
		}
	}
	return true, nil
}

// ParseCondition reads a condition that stands alone, as a template that is nothing but its {{if}}.
func ParseCondition(text string) (*Template, error) {
	text = strings.TrimSpace(text)
	if len(text) > maxTemplateBytes {
		return nil, fmt.Errorf("the condition has %d bytes; the most is %d", len(text), maxTemplateBytes)
	}
	c, err := parseCondition(text)
	if err != nil {
		return nil, fmt.Errorf("condition %.120s: %w", text, err)
	}
	return &Template{Source: text, nodes: []node{{branches: []branch{{condition: c}}}}}, nil
}

// Decide reports whether a template from ParseCondition holds, and gives the cells that it read.
func (t *Template) Decide(lookup Lookup) (bool, []domain.Figure, error) {
	f, claim := filler{lookup: lookup}, domain.Claim{Cells: []domain.Figure{}}
	taken, err := f.decide(t.nodes[0].branches, &claim)
	return taken == 0, claim.Cells, err
}
