// Package figure fills an answer's template from result cells, and finds the numbers that came from no cell.
//
// A template is parsed whole before any cell is read, so a cell's text is never a template. It has no loops and no calls:
// filling it visits each of its tags once at most.
package figure

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	maxTemplateBytes = 256 << 10
	maxNesting       = 8
)

// Template is an answer or a text block, parsed.
type Template struct {
	Source string
	nodes  []node
}

// node is prose, a placeholder or a choice: one field is set.
type node struct {
	prose    string
	tag      string // a placeholder as it was written
	branches []branch
}

// branch is an {{if}}, an {{else if}}, or with no condition an {{else}}.
type branch struct {
	condition *condition
	nodes     []node
}

var (
	// tags finds a condition first, whose "text" may hold braces. It also matches {step.column}, as small models often drop
	// a pair of braces.
	tags = regexp.MustCompile(`\{\{\s*(?:else\s+if|elif|if)\s(?:` + quoted + `|[^{}"])*\}\}|\{\{+[^{}]*\}\}+|\{\s*[\pL_][\pL\d_]*\.[^{}\n]+\}`)
	// A word that is followed by a column, a row or a format is the name of a step.
	keyword = regexp.MustCompile(`(?s)^(else\s+if|elif|if|len|abs)\s+([^\s.\[|].*)$`)
)

const quoted = `"(?:[^"\\]|\\.)*"`

// splitKeyword cuts "if", "else if", "len" or "abs" from the start of what is inside a tag.
func splitKeyword(inside string) (word, rest string) {
	match := keyword.FindStringSubmatch(inside)
	switch {
	case match == nil:
		return "", inside
	case strings.HasPrefix(match[1], "el"):
		return "else if", match[2]
	}
	return match[1], match[2]
}

func insideOf(tag string) string { return strings.TrimSpace(strings.Trim(tag, "{}")) }

// Parse reads a template. Its errors quote only the template.
func Parse(source string) (*Template, error) {
	if len(source) > maxTemplateBytes {
		return nil, fmt.Errorf("the text has %d bytes; the most is %d", len(source), maxTemplateBytes)
	}
	p := parser{open: [][]branch{{{}}}}
	done := 0
	for _, match := range tags.FindAllStringIndex(source, -1) {
		prose, tag := source[done:match[0]], source[match[0]:match[1]]
		if err := closed(prose + "{"); err != nil {
			return nil, err
		}
		p.addProse(prose)
		if err := p.addTag(tag); err != nil {
			return nil, fmt.Errorf("%.120s: %w", tag, err)
		}
		done = match[1]
	}
	if err := closed(source[done:]); err != nil {
		return nil, err
	}
	p.addProse(source[done:])
	if p.inChoice() {
		return nil, fmt.Errorf("{{if %.100s}} has no {{end}}", p.open[len(p.open)-1][0].condition.text)
	}
	return &Template{Source: source, nodes: p.open[0][0].nodes}, nil
}

func closed(text string) error {
	if at := strings.Index(text, "{{"); at >= 0 {
		return fmt.Errorf("the placeholder at %.40q does not end in }}", text[at:])
	}
	return nil
}

// parser holds the branches of each choice that has not ended. The first stands for the template itself.
type parser struct{ open [][]branch }

func (p *parser) inChoice() bool { return len(p.open) > 1 }

func (p *parser) last() *branch {
	branches := p.open[len(p.open)-1]
	return &branches[len(branches)-1]
}

func (p *parser) add(n node) { p.last().nodes = append(p.last().nodes, n) }

func (p *parser) addProse(prose string) {
	if prose != "" {
		p.add(node{prose: prose})
	}
}

// addTag takes {{else}} and {{end}} outside a choice for placeholders, as a step may have either name.
func (p *parser) addTag(tag string) error {
	inside := insideOf(tag)
	word, rest := splitKeyword(inside)
	switch {
	case word == "if" && len(p.open) > maxNesting:
		return fmt.Errorf("conditions can be nested %d deep at most", maxNesting)
	case word == "if":
		first, err := parseCondition(rest)
		p.open = append(p.open, []branch{{condition: first}})
		return err
	case word == "else if" && !p.inChoice():
		return errors.New("no {{if}} comes before it")
	case word == "else if":
		next, err := parseCondition(rest)
		return errors.Join(err, p.addBranch(next))
	case inside == "else" && p.inChoice():
		return p.addBranch(nil)
	case (inside == "end" || inside == "endif") && p.inChoice():
		branches := p.open[len(p.open)-1]
		p.open = p.open[:len(p.open)-1]
		p.add(node{branches: branches})
	default:
		p.add(node{tag: tag})
	}
	return nil
}

func (p *parser) addBranch(c *condition) error {
	if p.last().condition == nil {
		return errors.New("only {{end}} can follow {{else}}")
	}
	p.open[len(p.open)-1] = append(p.open[len(p.open)-1], branch{condition: c})
	return nil
}

// walk visits every node, in all branches.
func walk(nodes []node, visit func(node)) {
	for _, n := range nodes {
		visit(n)
		for _, b := range n.branches {
			walk(b.nodes, visit)
		}
	}
}

// HasCondition reports whether the template has an {{if}}.
func (t *Template) HasCondition() (found bool) {
	walk(t.nodes, func(n node) { found = found || n.branches != nil })
	return found
}

// operands lists the sides of all the template's comparisons.
func (t *Template) operands() (all []operand) {
	walk(t.nodes, func(n node) {
		for _, b := range n.branches {
			all = append(all, b.condition.operands()...)
		}
	})
	return all
}

// Steps lists the names that the template gives for tables, in all its branches: another day may take another.
func (t *Template) Steps() (names []string) {
	for _, side := range t.operands() {
		if side.reference != nil {
			names = append(names, side.reference.step)
		}
	}
	walk(t.nodes, func(n node) {
		if n.tag != "" {
			names = append(names, parseReference(insideOf(n.tag)).step)
		}
	})
	return names
}

// Check finds a wrong step, column or format in any branch. It reads no row.
func (t *Template) Check(lookup Lookup) (err error) {
	check := func(ref reference, written string) {
		if wrong := ref.check(lookup); wrong != nil && err == nil {
			err = fmt.Errorf("%.120s: %w", written, wrong)
		}
	}
	for _, side := range t.operands() {
		if side.reference != nil {
			check(*side.reference, side.text)
		}
	}
	walk(t.nodes, func(n node) {
		if strings.HasPrefix(n.tag, "{{") {
			check(parseReference(insideOf(n.tag)), n.tag)
		}
	})
	return err
}
