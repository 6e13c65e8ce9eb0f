package chartspec

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/frame"
)

const harnessDir = "testdata/render"

// picture is what Vega drew.
type picture struct {
	Problems []string
	Marks    []shape
	Text     map[string][]string // by role: x-label, y-title, legend-label, title-text, ...

	Note      string     `json:"-"`
	Mark      string     `json:"-"`
	Suitable  []string   `json:"-"`
	Objection string     `json:"-"`
	Editor    editorData `json:"-"`
}

type shape struct {
	Type, Text          string
	X, Y, Width, Height float64
	X2, Y2              float64
	Gap, Hidden         bool
	Tooltip             map[string]string
}

func (p picture) shapes(kind string) (shapes []shape) {
	for _, s := range p.Marks {
		if s.Type == kind {
			shapes = append(shapes, s)
		}
	}
	return shapes
}

// renderer is a Node process that ends when the test's end closes its input.
type renderer struct {
	specs    io.Writer
	pictures *json.Decoder
}

var renderers = sync.OnceValues(func() (all []renderer, err error) {
	if _, err := os.Stat(harnessDir + "/node_modules/.package-lock.json"); err != nil {
		install := exec.Command("npm", "ci", "--no-audit", "--no-fund")
		install.Dir = harnessDir
		if output, err := install.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("npm ci: %w: %s", err, output)
		}
	}
	for _, zone := range []string{"America/Los_Angeles", "Asia/Kolkata"} {
		node := exec.Command("node", harnessDir+"/render.js")
		node.Env, node.Stderr = append(os.Environ(), "TZ="+zone), os.Stderr
		in, err := node.StdinPipe()
		if err != nil {
			return nil, err
		}
		out, err := node.StdoutPipe()
		if err != nil {
			return nil, err
		}
		if err := node.Start(); err != nil {
			return nil, err
		}
		all = append(all, renderer{in, json.NewDecoder(out)})
	}
	return all, nil
})

// render demands a spec that is valid, draws without a warning, and looks the same east and west of Greenwich.
func render(t require.TestingT, f *frame.Frame, hint Hint) picture {
	return renderWith(t, f, hint, Options{})
}

func renderWith(t require.TestingT, f *frame.Frame, hint Hint, options Options) picture {
	chart, err := BuildWith(f, hint, options)
	require.NoError(t, err)
	require.NotNil(t, chart.Spec, chart.Note)
	zones, err := renderers()
	require.NoError(t, err)
	for _, zone := range zones {
		_, err := fmt.Fprintf(zone.specs, "%s\n", chart.Spec)
		require.NoError(t, err)
	}
	pictures := make([]picture, len(zones))
	for i, zone := range zones {
		require.NoError(t, zone.pictures.Decode(&pictures[i]))
	}
	p := pictures[0]
	require.Empty(t, p.Problems, "%.3000s", chart.Spec)
	require.Equal(t, p, pictures[1], "the time zone changed the chart")

	p.Editor = editorDataOf(t, chart)
	p.Note, p.Objection, p.Mark, p.Suitable = chart.Note, chart.Objection, p.Editor.Mark, p.Editor.Marks
	return p
}

func editorDataOf(t require.TestingT, chart Chart) editorData {
	var spec struct{ Usermeta struct{ Quern editorData } }
	require.NoError(t, json.Unmarshal(chart.Spec, &spec), chart.Note)
	return spec.Usermeta.Quern
}

type row = []any

// table takes its columns as "name:type,name:type".
func table(t require.TestingT, header string, rows ...row) *frame.Frame {
	var columns []frame.Column
	for column := range strings.SplitSeq(header, ",") {
		name, kind, _ := strings.Cut(column, ":")
		columns = append(columns, frame.Column{Name: name, Type: frame.Type(kind)})
	}
	f, err := frame.New(columns, rows)
	require.NoError(t, err)
	return f
}

func generate(t testing.TB, header string, n int, rowAt func(i int) row) *frame.Frame {
	rows := make([]row, n)
	for i := range rows {
		rows[i] = rowAt(i)
	}
	return table(t, header, rows...)
}
