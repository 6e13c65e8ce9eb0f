// Package notebook writes a conversation as a Jupyter notebook that needs neither Quern nor the database.
// A query's rows are stored in the notebook, and code steps are cells that run again.
package notebook

import (
	"cmp"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"quern/planner"
	"quern/pyexec"
)

// MaxStoredBytes bounds the tables and files in one notebook. Those beyond it are named, and left out.
const MaxStoredBytes = 48 << 20

// ErrGone is what a Content returns when its bytes are no longer kept.
var ErrGone = errors.New("it is no longer kept")

var errTooLarge = errors.New("it is too large to keep in a notebook")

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
	planner.Outcome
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
	"stored in it. Attempts that failed are left out.\n\n**Here the code runs with your rights and no sandbox. Read it first.**"

// preimports are the names that a step may use without importing them.
var preimports = [][2]string{
	{"np", "import numpy as np"}, {"pd", "import pandas as pd"}, {"sm", "import statsmodels.api as sm"},
	{"smf", "import statsmodels.formula.api as smf"}, {"stats", "from scipy import stats"},
}

type writer struct {
	table  func(stepID string) ([]byte, error)
	cells  []cell
	stored map[string]string
	size   int64
}

// Export returns the notebook's JSON.
func Export(conversation Conversation) ([]byte, error) {
	w := &writer{table: conversation.Table, stored: map[string]string{}}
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
	for _, step := range run.Steps {
		if step.Status != planner.Succeeded {
			continue
		}
		if err := w.addStep(step); err != nil {
			return err
		}
	}
	if words := cmp.Or(run.Answer, run.Clarify); words != "" {
		w.add(markdown(prose(words)))
	}
	for _, warning := range run.Warnings {
		w.add(markdown("**Warning:** " + prose(warning.Message)))
	}
	if len(run.Chart) > 0 && string(run.Chart) != "null" {
		w.add(code("# The chart, as it was drawn then.", "Chart("+literal(string(run.Chart))+")").folded())
	}
	return nil
}

func (w *writer) addStep(step planner.Step) error {
	title := heading(3, cmp.Or(step.Purpose, step.Name))
	switch step.Kind {
	case "sql":
		w.add(markdown(title, fenced("sql", step.Code)))
		if step.Result != nil && step.Result.Truncated {
			w.add(markdown("The row limit cut this query, so its rows are left out."))
			return nil
		}
		return w.embed("load", step.Name, 0, func() ([]byte, error) { return w.table(step.ID) })
	case "python":
		w.add(markdown(title), pythonCell(step))
	default:
		inputs := make([]string, len(step.Inputs))
		for i, name := range step.Inputs {
			inputs[i] = literal(name)
		}
		w.add(markdown(title), code(fmt.Sprintf("quern.run(%s, [%s], params, %s)", literal(step.Kind), strings.Join(inputs, ", "), block(step.Code))))
	}
	return nil
}

// embed stores content, and adds the cell that gives it to a method of the prelude's class. A size of 0 is unknown.
func (w *writer) embed(method, name string, size int64, read Content) error {
	var content []byte
	err := errTooLarge
	if w.size+size <= MaxStoredBytes {
		content, err = read()
	}
	if w.size+int64(len(content)) > MaxStoredBytes {
		err = errTooLarge
	}
	if errors.Is(err, ErrGone) || errors.Is(err, errTooLarge) {
		w.add(markdown(prose(fmt.Sprintf("%s is left out: %v. Cells that need it will fail until you supply it.", name, err))))
		return nil
	}
	key := strconv.Itoa(len(w.stored))
	w.stored[key], w.size = base64.StdEncoding.EncodeToString(content), w.size+int64(len(content))
	w.add(code(fmt.Sprintf("quern.%s(%s, %s)", method, literal(name), literal(key))))
	return err
}

func pythonCell(step planner.Step) cell {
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
	if step.Result != nil {
		source, after = withResult(source), append(after, fmt.Sprintf("quern.keep(%s, result)", literal(step.Name)))
	}
	return code(strings.Trim(strings.Join(before, "\n")+"\n\n"+source+"\n\n"+strings.Join(after, "\n"), "\n"))
}
