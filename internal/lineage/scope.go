package lineage

import (
	"regexp"
	"slices"
	"strings"
)

// scope is what a Python step does with the sandbox's variables.
type scope struct {
	mentioned map[string]bool // every word of the code, also in strings, as formulas name variables there
	changed   map[string]bool // names that it may bind or alter
	fresh     map[string]bool // names whose earlier values it certainly ignores
	bound     map[string]bool // names that it gives a value of its own
	free      map[string]bool // names that it reads and that something else must have set
}

const identifier = `[\pL_][\pL\pM\d_]*`

var (
	pythonName = regexp.MustCompile(identifier)
	// The first group of each of these holds names that a statement binds, other than by assignment.
	binders = []*regexp.Regexp{
		regexp.MustCompile(`\b(?:def|class|as)\s+([\pL\d_]+)`),
		regexp.MustCompile(`\bimport\s+(\([^)]*\)|[^\n;]+)`),
		regexp.MustCompile(`(?m)^[ \t]*for\s+(.+?)\s+in\b`),
	}
	// And of these, names that are assigned, or whose parts are, or whose methods are called for their effect.
	changers = slices.Concat(binders, []*regexp.Regexp{
		regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*\(?([\pL\d_, *]+)\)?(?:[.\[:][^=\n;]*)?[-+*/|&]?=[^=]`),
		regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*([\pL\d_]+)\.[\pL\d_.]+\(`),
	})
	// And of these, names that live only inside a function, a lambda or a comprehension.
	locals = []*regexp.Regexp{
		regexp.MustCompile(`\bdef\s+[\pL\d_]+\s*\(([^)]*)\)`),
		regexp.MustCompile(`\blambda\b([^:]*):`),
		regexp.MustCompile(`\bfor\s+(.+?)\s+in\b`),
	}
	plainAssignment = regexp.MustCompile(`(?m)(?:^|; *)(` + identifier + `) *=([^=][^\n;]*)`)
)

// alwaysThere are the names that no step needs another to set, and the keywords that the patterns above can catch.
var alwaysThere = strings.Fields("pd np stats sm smf params _ as if elif else for in while with try except finally return and or not")

func readScope(code string, inputs []string) *scope {
	s := &scope{mentioned: setOf(pythonName.FindAllString(code, -1)), changed: setOf(inputs), fresh: setOf(inputs)}
	for _, name := range namesIn(code, changers) {
		if !slices.Contains(alwaysThere, name) {
			s.changed[name] = true
		}
	}
	for _, at := range plainAssignment.FindAllStringSubmatchIndex(code, -1) {
		name, before, value := code[at[2]:at[3]], code[:at[2]], code[at[4]:at[5]]
		if !mentions(before, name) && !mentions(value, name) {
			s.fresh[name] = true
		}
	}
	s.bound, s.free = bindings(code, inputs)
	return s
}

// Reads reports whether Python code reads a variable that it has not set itself.
func Reads(code, variable string) bool {
	if slices.Contains(alwaysThere, variable) || !strings.Contains(code, variable) {
		return false
	}
	_, free := bindings(code, nil)
	return free[variable]
}

var (
	assignment = regexp.MustCompile(`^\s*(?:(?:if|elif|else|for|while|with|try|except|finally)\b[^:]*:\s*)?([\pL\pM\d_, *()]+?)\s*(?::[^=]+)?=[^=]`)
	// A name after a dot is an attribute, and one before a lone = is a keyword argument or a target.
	usage = regexp.MustCompile(`(\.\s*)?(` + identifier + `)(\s*=+)?`)
)

// bindings goes through the statements in order, to tell the names that code sets from those that it reads first.
func bindings(code string, inputs []string) (bound, free map[string]bool) {
	code = withoutText(code)
	bound, free = setOf(slices.Concat(inputs, namesIn(code, binders))), map[string]bool{}
	local := setOf(namesIn(code, locals))
	for _, statement := range statements(code) {
		var targets []string
		if at := assignment.FindStringSubmatchIndex(statement); at != nil && isTargetList(statement[at[2]:at[3]]) {
			targets = pythonName.FindAllString(statement[at[2]:at[3]], -1)
			statement = statement[:at[2]] + statement[at[3]:]
		}
		for _, use := range usage.FindAllStringSubmatch(statement, -1) {
			name, isRead := use[2], use[1] == "" && strings.TrimSpace(use[3]) != "="
			if isRead && !bound[name] && !local[name] {
				free[name] = true
			}
		}
		for _, name := range targets {
			bound[name] = true
		}
	}
	return bound, free
}

// isTargetList tells "(a, b)" from the start of a call such as "f(a, b".
func isTargetList(text string) bool { return strings.Count(text, "(") == strings.Count(text, ")") }

var (
	textOrComment = regexp.MustCompile(`(?s)(\b[a-zA-Z]{1,2})?("""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*')|#[^\n]*`)
	formatField   = regexp.MustCompile(`\{([^{}:!]*)`)
	queryVariable = regexp.MustCompile(`@(` + identifier + `)`) // as in df.query('total > @least')
)

// withoutText drops comments, and keeps of each string only the code that is in it.
func withoutText(code string) string {
	return textOrComment.ReplaceAllStringFunc(code, func(token string) string {
		if token[0] == '#' {
			return ""
		}
		quote := strings.IndexAny(token, `'"`)
		inner := queryVariable
		if strings.ContainsAny(token[:quote], "fF") {
			inner = formatField
		}
		var kept []string
		for _, match := range inner.FindAllStringSubmatch(token[quote:], -1) {
			kept = append(kept, strings.ReplaceAll(withoutText(match[1]), "=", " "))
		}
		return "[" + strings.Join(kept, ", ") + "]"
	})
}

// statements splits code that holds no strings or comments.
func statements(code string) []string {
	depth := 0
	return strings.Split(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		case r == '\n' && depth > 0:
			return ' '
		case r == ';':
			return '\n'
		}
		return r
	}, code), "\n")
}

// namesIn lists the names in the first group of every match of the patterns.
func namesIn(code string, patterns []*regexp.Regexp) (names []string) {
	for _, pattern := range patterns {
		for _, match := range pattern.FindAllStringSubmatch(code, -1) {
			names = append(names, pythonName.FindAllString(match[1], -1)...)
		}
	}
	return names
}

func mentions(code, name string) bool {
	return strings.Contains(code, name) && slices.Contains(pythonName.FindAllString(code, -1), name)
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
