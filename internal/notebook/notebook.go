// Package notebook writes a conversation as a Jupyter notebook that needs neither Quern nor the database.
// A query's rows are stored in the notebook, and code steps are cells that run again.
package notebook

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"quern/internal/domain"
	"quern/internal/lineage"
	"quern/pyexec"
)

// MaxStoredBytes bounds the tables and files in one notebook. Those beyond it are named, and left out.
const MaxStoredBytes = 48 << 20

// ErrGone is what a Content returns when its bytes are no longer kept.
var ErrGone = errors.New("it is no longer kept")

// ErrTooLarge is what a Content may return rather than read more than MaxStoredBytes.
var ErrTooLarge = errors.New("it is too large to keep in a notebook")

// Content reads a stored table, as Parquet, or a file.
type Content func() ([]byte, error)

// File is one that the steps found in their working directory.
type File struct {
	pyexec.File
	Read Content
}

// Run is a question and what came of it.
type Run struct {
	Question string
	Params   map[string]any
	// Files are put in the working directory before its steps.
	Files []File
	domain.Outcome
}

// Conversation is what Export writes.
type Conversation struct {
	Title string
	Runs  []Run
	Table func(stepID string) ([]byte, error)
}

//go:embed prelude.py
var prelude string

const introduction = "Exported from Quern. It needs pandas 3, pyarrow, scipy and statsmodels, and no database: each query's rows are " +
	"stored in it. Attempts that failed are left out, unless a later step uses what they left behind.\n\n**Here the code runs with your rights and no sandbox. Read it first.**"

// preimports are the names that a step may use without importing them.
var preimports = [][2]string{
	{"np", "import numpy as np"}, {"pd", "import pandas as pd"}, {"sm", "import statsmodels.api as sm"},
	{"smf", "import statsmodels.formula.api as smf"}, {"stats", "from scipy import stats"},
}

type writer struct {
	table  func(stepID string) ([]byte, error)
	needed []*domain.Step // the steps that become cells
	files  []string

	cells  []cell
	zone   string // of the cells so far
	stored map[string]string
	size   int64
}

// Export returns the notebook's JSON.
func Export(conversation Conversation) ([]byte, error) {
	w := &writer{table: conversation.Table, needed: neededSteps(conversation.Runs), files: filePaths(conversation.Runs), stored: map[string]string{}}
	for _, run := range conversation.Runs {
		if err := w.addRun(run); err != nil {
			return nil, err
		}
	}
	var imports []string
	for _, preimport := range preimports {
		imports = append(imports, preimport[1])
	}
	start := fmt.Sprintf("\nquern = Quern(\n    rules=%s,\n    stored=%s,\n)", jsonValue(pyexec.TableRules()), jsonValue(w.stored))
	opening := []cell{
		markdown(heading(1, cmp.Or(conversation.Title, "A conversation")), introduction),
		code(prelude, start).folded(),
		code(append(imports, "", "params = {}")...),
	}
	return encode(append(opening, w.cells...))
}

// neededSteps are those that succeeded, and the failed attempts that they rest on.
func neededSteps(runs []Run) []*domain.Step {
	var all []*domain.Step
	for _, run := range runs {
		for i := range run.Steps {
			all = append(all, &run.Steps[i])
		}
	}
	return lineage.Needed(all, func(*domain.Step) bool { return true })
}

func (w *writer) add(cells ...cell) { w.cells = append(w.cells, cells...) }

func (w *writer) addRun(run Run) error {
	w.add(markdown(heading(2, cmp.Or(run.Question, "Your own steps"))))
	if len(run.Params) > 0 {
		w.add(code("params = " + jsonValue(run.Params)))
	}
	for _, file := range run.Files {
		if err := w.embed("unpack", file.Path, file.Size, file.Read); err != nil {
			return err
		}
	}
	for i := range run.Steps {
		step := &run.Steps[i]
		if !slices.Contains(w.needed, step) {
			continue
		}
		if err := w.addStep(step, run.TimeZone); err != nil {
			return err
		}
	}
	if words := cmp.Or(run.Answer, run.Clarify); words != "" {
		w.add(markdown(prose(words)))
	}
	for _, warning := range run.Warnings {
		w.add(markdown("**Warning:** " + prose(warning.Message)))
	}
	w.addBlocks(run)
	return nil
}

func (w *writer) addStep(step *domain.Step, zone string) error {
	planned := lineage.Replay(step)
	title := heading(3, cmp.Or(planned.Purpose, planned.Name))
	if domain.KindOf(step.Kind).ReadsSource {
		w.add(markdown(title, fenced("sql", step.Code)))
		if step.Query != nil {
			w.add(markdown("That SQL was compiled from the source's metrics, for this query:", fenced("json", domain.Text(planned))))
		}
		if step.Result != nil && step.Result.Truncated {
			w.add(markdown("The row limit cut this query, so its rows are left out."))
			return nil
		}
		return w.embed("load", step.Name, 0, func() ([]byte, error) { return w.table(step.ID) })
	}
	if step.Result != nil { // Its table tells the very zone that it ran in.
		zone = step.Result.TimeZone
	}
	w.useZone(cmp.Or(zone, "UTC"))
	planned.Code = withRelativePaths(planned, w.files)
	if step.Kind == domain.KindPython {
		w.add(markdown(title), pythonCell(planned, step.Result != nil))
	} else {
		w.add(markdown(title), programCell(planned))
	}
	return nil
}

func (w *writer) useZone(zone string) {
	if zone != w.zone {
		w.zone = zone
		w.add(code(fmt.Sprintf("quern.use_zone(%s)", literal(zone))))
	}
}

func programCell(step domain.PlanStep) cell {
	inputs := make([]string, len(step.Inputs))
	for i, name := range step.Inputs {
		inputs[i] = literal(name)
	}
	return code(fmt.Sprintf("quern.run(%s, [%s], params, %s)", literal(step.Kind), strings.Join(inputs, ", "), block(step.Code)))
}

// embed stores content, and adds the cell that gives it to a method of the prelude's class. A size of 0 is unknown.
func (w *writer) embed(method, name string, size int64, read Content) error {
	var content []byte
	err := ErrTooLarge
	if w.size+size <= MaxStoredBytes {
		content, err = read()
	}
	if w.size+int64(len(content)) > MaxStoredBytes {
		err = ErrTooLarge
	}
	if errors.Is(err, ErrGone) || errors.Is(err, ErrTooLarge) {
		w.add(markdown(prose(fmt.Sprintf("%s is left out: %v. Cells that need it will fail until you supply it.", name, err))))
		return nil
	}
	key := strconv.Itoa(len(w.stored))
	w.stored[key], w.size = base64.StdEncoding.EncodeToString(content), w.size+int64(len(content))
	w.add(code(fmt.Sprintf("quern.%s(%s, %s)", method, literal(name), literal(key))))
	return err
}

func pythonCell(step domain.PlanStep, gaveTable bool) cell {
	var before, after []string
	for _, name := range step.Inputs {
		before = append(before, fmt.Sprintf("%s = quern.table(%s)", name, literal(name)))
		// An input called stats hides the module from its own step only.
		for _, preimport := range preimports {
			if preimport[0] == name {
				after = append(after, preimport[1])
			}
		}
	}
	source := step.Code
	if gaveTable {
		source, after = withResult(source), append(after, fmt.Sprintf("quern.keep(%s, result)", literal(step.Name)))
	}
	return code(strings.Trim(strings.Join(before, "\n")+"\n\n"+source+"\n\n"+strings.Join(after, "\n"), "\n"))
}
