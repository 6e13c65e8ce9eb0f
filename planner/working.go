package planner

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"quern/planner/internal/words"
	"quern/pyexec"
)

// workingSteps picks, in order, the steps that a rerun needs: the roots, the last step, those that made files, and all
// that these rest on. Looks at the data and superseded attempts are left out.
func (b *branch) workingSteps(isRoot func(*record) bool) []*record {
	needed := map[*record]bool{last(b.own(), (*record).succeeded): true}
	var working []*record
	for i, step := range slices.Backward(b.steps) {
		madeFiles := i >= b.inherited && len(step.Files) > 0 && !remade(step, b.steps[i+1:])
		if !step.succeeded() || !needed[step] && !madeFiles && !isRoot(step) {
			continue
		}
		working = append(working, step)
		for _, input := range step.Inputs {
			needed[named(b.steps[:i], input)] = true
		}
		// What this step needs is worth working out only if it is not needed anyway.
		if last(b.steps[:i], func(s *record) bool { return s.Kind != KindSQL && s.succeeded() && !needed[s] && !isRoot(s) }) != nil {
			for _, earlier := range stateFor(step, b.steps[:i]) {
				needed[earlier] = true
			}
		}
	}
	slices.Reverse(working)
	return working
}

// remade reports whether a later step of the same name took this one's place.
func remade(step *record, later []*record) bool { return named(later, step.Name) != nil }

// stateFor finds the earlier code steps whose variables or files a step seems to use. It errs towards too many: a needless
// step costs a little time, and a missing one fails the rerun.
func stateFor(step *record, earlier []*record) []*record {
	if step.Kind == KindSQL {
		return nil
	}
	var found []*record
	defined := maps.Clone(step.variables().fresh)
	for _, other := range slices.Backward(earlier) {
		if other.Kind == KindSQL || !other.succeeded() {
			continue
		}
		uses := slices.ContainsFunc(other.Files, func(file pyexec.File) bool { return strings.Contains(step.Code, path.Base(file.Path)) })
		if step.Kind == KindPython && other.Kind == KindPython {
			for _, name := range other.variables().set {
				uses = uses || !defined[name] && words.Mentions(step.Code, name)
			}
			maps.Copy(defined, other.variables().fresh) // Steps before it no longer matter for these names.
		}
		if uses {
			found = append(found, other)
		}
	}
	return found
}

var (
	pythonName = regexp.MustCompile(`[\pL_][\pL\d_]*`)
	// setters match, in their first group, names that a statement binds or changes.
	setters = []*regexp.Regexp{
		regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*\(?([\pL\d_, *]+)\)?(?:[.\[:][^=\n;]*)?[-+*/|&]?=[^=]`),
		regexp.MustCompile(`(?m)(?:^|[;:])[ \t]*([\pL\d_]+)\.[\pL\d_.]+\(`),
		regexp.MustCompile(`\b(?:def|class|as)\s+([\pL\d_]+)`),
		regexp.MustCompile(`\bimport\s+(\([^)]*\)|[^\n;]+)`),
		regexp.MustCompile(`(?m)^[ \t]*for\s+(.+?)\s+in\b`),
	}
	plainAssignment = regexp.MustCompile(`(?m)(?:^|; *)([\pL_][\pL\d_]*) *=([^=][^\n;]*)`)
	alwaysThere     = []string{"pd", "np", "stats", "sm", "smf", "params", "as", "_"}
)

// scope is what a Python step does to the sandbox's variables.
type scope struct {
	set   []string
	fresh map[string]bool
}

func (s *record) variables() *scope {
	if s.scope == nil {
		s.scope = &scope{set: variablesSet(s), fresh: definedBeforeUse(s.Code, s.Inputs)}
	}
	return s.scope
}

func variablesSet(step *record) []string {
	names := slices.Clone(step.Inputs)
	for _, setter := range setters {
		for _, match := range setter.FindAllStringSubmatch(step.Code, -1) {
			for _, name := range pythonName.FindAllString(match[1], -1) {
				if !slices.Contains(alwaysThere, name) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// definedBeforeUse are the names whose earlier values a step certainly ignores.
func definedBeforeUse(code string, inputs []string) map[string]bool {
	defined := map[string]bool{}
	for _, input := range inputs {
		defined[input] = true
	}
	for _, at := range plainAssignment.FindAllStringSubmatchIndex(code, -1) {
		name, before, value := code[at[2]:at[3]], code[:at[2]], code[at[4]:at[5]]
		if !words.Mentions(before, name) && !words.Mentions(value, name) {
			defined[name] = true
		}
	}
	return defined
}
