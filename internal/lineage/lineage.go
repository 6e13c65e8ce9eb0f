// Package lineage works out which earlier steps a step rests on: through their tables, or through the variables and
// files that they left in the sandbox. It reads the code, so it misses a name that the code computes.
package lineage

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"quern/fault"
	"quern/internal/domain"
)

// Needed picks, in order, the roots that succeeded and all the steps that they rest on. A failed attempt is among them
// if a later step uses what it left behind; Replay makes it fit to run again.
func Needed(steps []*domain.Step, isRoot func(*domain.Step) bool) []*domain.Step {
	t := tracer{needed: map[*domain.Step]bool{}, scopes: map[*domain.Step]*scope{}}
	for _, step := range steps {
		t.needed[step] = step.Status == domain.Succeeded && isRoot(step)
	}
	var picked []*domain.Step
	for i, step := range slices.Backward(steps) {
		if t.needed[step] {
			picked = append(picked, step)
			t.trace(step, steps[:i])
		}
	}
	slices.Reverse(picked)
	return picked
}

type tracer struct {
	needed map[*domain.Step]bool
	scopes map[*domain.Step]*scope // so that each step's code is read once
}

func (t tracer) scopeOf(step *domain.Step) *scope {
	if t.scopes[step] == nil {
		t.scopes[step] = readScope(step.Code, step.Inputs)
	}
	return t.scopes[step]
}

// trace marks the earlier steps that one step rests on directly.
func (t tracer) trace(step *domain.Step, earlier []*domain.Step) {
	for _, input := range step.Inputs {
		for _, other := range slices.Backward(earlier) {
			if other.Name == input && other.Status == domain.Succeeded {
				t.needed[other] = true
				break
			}
		}
	}
	undecided := func(other *domain.Step) bool { return inSandbox(other) && !t.needed[other] }
	if inSandbox(step) && slices.ContainsFunc(earlier, undecided) {
		t.traceSuccesses(step, earlier)
		t.traceFailures(step, earlier)
	}
}

// traceSuccesses errs towards too many: a needless step costs a little time, and a missing one fails the rerun.
func (t tracer) traceSuccesses(step *domain.Step, earlier []*domain.Step) {
	settled := maps.Clone(t.scopeOf(step).fresh) // names whose older values no longer matter
	for _, other := range slices.Backward(earlier) {
		if !inSandbox(other) || other.Status != domain.Succeeded {
			continue
		}
		uses := slices.ContainsFunc(other.Files, func(file domain.File) bool { return namesFile(step, file) })
		if step.Kind == domain.KindPython && other.Kind == domain.KindPython {
			for name := range t.scopeOf(other).changed {
				uses = uses || !settled[name] && t.scopeOf(step).mentioned[name]
			}
			maps.Copy(settled, t.scopeOf(other).fresh)
		}
		t.needed[other] = t.needed[other] || uses
	}
}

// traceFailures errs towards too few, as a mended step shares most of its names with the attempt that it replaces.
func (t tracer) traceFailures(step *domain.Step, earlier []*domain.Step) {
	wanted := map[string]bool{}
	if step.Kind == domain.KindPython && !step.SandboxRestarted {
		wanted = maps.Clone(t.scopeOf(step).free)
	}
	written := slices.Clone(step.Files)
	usesFile := func(file domain.File) bool {
		return namesFile(step, file) && !slices.ContainsFunc(written, func(later domain.File) bool { return later.Path == file.Path })
	}
	for _, other := range slices.Backward(earlier) {
		switch {
		case raised(other):
			uses := slices.ContainsFunc(other.Files, usesFile)
			for name := range t.scopeOf(other).changed {
				uses = uses || wanted[name]
			}
			t.needed[other] = t.needed[other] || uses
		case other.Kind == domain.KindPython && other.Status == domain.Succeeded:
			maps.DeleteFunc(wanted, func(name string, _ bool) bool { return t.scopeOf(other).bound[name] })
		}
		written = append(written, other.Files...)
		if other.SandboxRestarted {
			clear(wanted)
		}
	}
}

func inSandbox(step *domain.Step) bool { return !domain.KindOf(step.Kind).ReadsSource }

func namesFile(step *domain.Step, file domain.File) bool {
	return strings.Contains(step.Code, path.Base(file.Path))
}

var didNotCompile = regexp.MustCompile(`^(Syntax|Indentation|Tab)Error\b`)

// raised reports whether Python code began to run and ended in an exception, which leaves its work so far in place.
func raised(step *domain.Step) bool {
	return step.Kind == domain.KindPython && step.Error != nil && step.Error.Class == fault.CodeError &&
		step.Stderr != "" && !didNotCompile.MatchString(step.Error.Message)
}

// Replay is a step that Needed picked, as a plan should hold it. A failed attempt runs as far as it gets, under a name
// of its own so that it hides no table.
func Replay(step *domain.Step) domain.PlanStep {
	planned := domain.Planned(*step)
	if step.Status == domain.Succeeded {
		return planned
	}
	body := "    " + strings.ReplaceAll(strings.TrimRight(step.Code, "\n"), "\n", "\n    ")
	if spansLines.MatchString(step.Code) {
		body = "    exec(" + strconv.Quote(step.Code) + ")"
	}
	planned.Name = fmt.Sprintf("%.20s_attempt", step.Name)
	planned.Purpose = "Repeat a failed attempt, whose variables or files a later step uses"
	planned.Code = "try:\n" + body + "\nexcept Exception as _stopped:\n    print('The attempt stopped at', repr(_stopped))"
	return planned
}

// spansLines finds what indenting could change: a string of several lines, or indentation by tabs.
var spansLines = regexp.MustCompile(`'''|"""|\\\r?\n|\n\t`)
