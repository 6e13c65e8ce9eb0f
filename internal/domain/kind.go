package domain

import (
	"slices"
	"strings"
)

// The kinds of step. Shell and JavaScript need a workspace sandbox.
const (
	KindSQL        = "sql"
	KindPython     = "python"
	KindShell      = "shell"
	KindJavaScript = "javascript"
	KindMetrics    = "metrics"
	KindExplain    = "explain"
)

// Kind is what can be said of a kind of step without running one.
type Kind struct {
	Name        string
	Aliases     []string // other names that people and models write for it
	ReadsSource bool     // it names a source and takes no inputs; otherwise it is code in the sandbox
	TakesQuery  bool     // it has a Query in place of code, and its code is the SQL that ran
	Extension   string   // of a file that holds its code
}

var kinds = []Kind{
	{Name: KindSQL, Aliases: []string{"query", "postgres", "postgresql"}, ReadsSource: true, Extension: ".sql"},
	{Name: KindPython, Aliases: []string{"python3", "py", "pandas"}, Extension: ".py"},
	{Name: KindShell, Aliases: []string{"sh", "bash"}, Extension: ".sh"},
	{Name: KindJavaScript, Aliases: []string{"js", "node"}, Extension: ".js"},
	{Name: KindMetrics, Aliases: []string{"metric"}, ReadsSource: true, TakesQuery: true},
	{Name: KindExplain, ReadsSource: true, TakesQuery: true},
}

// Kinds lists every kind of step.
func Kinds() []Kind { return slices.Clone(kinds) }

// KindOf finds a kind by its name or an alias, in any case. An unknown name gives the zero Kind.
func KindOf(name string) Kind {
	name = strings.ToLower(name)
	for _, kind := range kinds {
		if kind.Name == name || slices.Contains(kind.Aliases, name) {
			return kind
		}
	}
	return Kind{}
}

// kindNames lists the kinds in a sentence.
func kindNames() string {
	var names []string
	for _, kind := range kinds {
		names = append(names, kind.Name)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
