package prompt

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"strings"
	"text/template"

	"quern/chartspec"
	"quern/pyexec"
)

// Options say what the model may use.
type Options struct {
	Python, Workspace, Files, Skills, Private, SeveralSources bool
	TeachReports                                              bool // as in the model's policy
	Metrics                                                   bool // a source that is shown has compiled metrics
}

// Libraries are what the sandbox has installed.
func (o Options) Libraries() pyexec.Libraries {
	if o.Workspace {
		return pyexec.Workspace.Libraries()
	}
	return pyexec.Analysis.Libraries()
}

// Charts lists the marks, and for a model that can use them the other keys of a hint.
func (o Options) Charts() string {
	if o.TeachReports {
		return chartspec.Guide()
	}
	return "Marks: " + commaSeparated(markNames()) + "."
}

func markNames() (names []string) {
	for _, mark := range chartspec.Marks() {
		names = append(names, mark.Name)
	}
	return names
}

func commaSeparated(names []string) string { return strings.Join(names, ", ") }

var (
	//go:embed system.tmpl
	systemText     string
	systemTemplate = template.Must(template.New("system").Funcs(template.FuncMap{"list": commaSeparated}).Parse(systemText))

	//go:embed examples.json
	examplesText []byte
	examples     = func() (list []example) {
		if err := json.Unmarshal(examplesText, &list); err != nil {
			panic(err)
		}
		return list
	}()
)

const exampleTables = "First, practice on a made-up database:\nCREATE TABLE rides (day date, city text, km numeric, fare numeric);"

type example struct {
	Question string
	Python   bool
	Reply    json.RawMessage
}

func system(options Options) string {
	var text strings.Builder
	if err := systemTemplate.Execute(&text, options); err != nil {
		panic(err) // The template is fixed, and a test renders every branch.
	}
	return strings.TrimSpace(text.String())
}

// practice shows the form of a reply. The commonest case comes last, where a small model heeds it most.
func practice(options Options) []Round {
	var rounds []Round
	for _, example := range examples {
		if options.Python || !example.Python {
			rounds = append(rounds, Round{Question: example.Question, Reply: JSON(example.Reply)})
		}
	}
	return rounds
}

// JSON writes a value compactly, leaving < and > as a model would.
func JSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "null"
	}
	return strings.TrimSuffix(text.String(), "\n")
}

var fenceTag = regexp.MustCompile(`(?i)<(\s*/?\s*data|\|)`)

// Fence marks text as data. Nothing in it can end the fence, or pass for one of a chat template's <|markers|>.
func Fence(text string) string {
	if strings.Contains(text, "<") {
		text = fenceTag.ReplaceAllString(text, "‹$1")
	}
	return "<data>\n" + strings.TrimRight(text, "\n") + "\n</data>"
}
