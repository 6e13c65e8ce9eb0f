package pgguard

import (
	"fmt"
	"strings"
	"sync"

	"quern/sqlstep/internal/engine"
)

// Definition is one thing that a Name may stand for, as the catalog describes it.
type Definition struct {
	Of Name
	// Language is a function's language, or "query" for what a view, policy, aggregate, type or default argument
	// runs, written as SELECT statements, or "operator function" for an operator, which runs Function.
	Language string
	// Schema, Function and Extension name the function that the definition belongs to, if any.
	Schema, Function, Extension string
	Volatile                    bool
	Builtin                     bool
	// Text is the query, a function's CREATE statement, or the name of a function in another language.
	Text string
}

// Lookup finds the definitions of names. Those that run no code have none.
type Lookup func(names []Name) ([]Definition, error)

// Judge follows names through one version of a catalog, and remembers what it found. Its zero value is ready.
type Judge struct {
	Allowed []string // the functions that the operator vouches for
	known   sync.Map // Name to *references
}

func (j *Judge) found(name Name) *references {
	stored, _ := j.known.Load(name)
	return stored.(*references)
}

// Clear refuses names if any of them leads to a side effect.
func (j *Judge) Clear(names []Name, lookup Lookup) (Reach, error) {
	reach := Reach{direct: names, judge: j}
	reachedFrom := map[Name]Name{}
	for _, name := range names {
		reachedFrom[name] = Name{}
	}
	for len(names) > 0 {
		if err := j.learn(names, lookup); err != nil {
			return Reach{}, err
		}
		reach.all = append(reach.all, names...)
		var next []Name
		for _, name := range names {
			found := j.found(name)
			if found.refusal != "" {
				return Reach{}, engine.Reject("%s %s", route(name, reachedFrom), found.refusal)
			}
			for _, reached := range found.names {
				if _, seen := reachedFrom[reached]; !seen {
					reachedFrom[reached] = name
					next = append(next, reached)
				}
			}
		}
		names = next
	}
	return reach, nil
}

func (j *Judge) learn(names []Name, lookup Lookup) error {
	learnt := map[Name]*references{}
	var unknown []Name
	for _, name := range names {
		if _, ok := j.known.Load(name); !ok {
			unknown = append(unknown, name)
			learnt[name] = &references{}
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	definitions, err := lookup(unknown)
	if err != nil {
		return err
	}
	for _, definition := range definitions {
		if !j.vouchedFor(definition) {
			learnt[definition.Of].addDefinition(definition)
		}
	}
	for name, found := range learnt {
		found.seen = nil
		j.known.Store(name, found)
	}
	return nil
}

// route spells how the query gets to name, as in "report uses tidy(), which".
func route(name Name, reachedFrom map[Name]Name) string {
	if from := reachedFrom[name]; from != (Name{}) {
		return fmt.Sprintf("%s uses %s, which", route(from, reachedFrom), name)
	}
	return name.String()
}

func (n Name) String() string {
	switch n.Kind {
	case Relation:
		return n.Name
	case Operator, Type:
		return "the " + n.Kind + " " + n.Name
	default:
		return n.Name + "()"
	}
}

func (r *references) addDefinition(d Definition) {
	header, _, _ := strings.Cut(d.Text, "\nAS ")
	r.runsAsOwner = r.runsAsOwner || d.Language != "query" && strings.Contains(header, " SECURITY DEFINER")
	switch {
	case d.Language == operatorFunction:
		r.note(operatorFunction, d.Schema, d.Function)
	case d.Language == "query":
		r.addSQL(d.Text)
	case d.Language == "sql" && !d.Builtin:
		r.addSQLFunction(d.Text)
	case d.Language == "plpgsql" && !d.Builtin:
		r.addPLpgSQLFunction(d.Text)
	case takesQueries(d.Text) && d.Of.Kind != Function:
		r.refuse("runs a query that cannot be checked")
	case d.Volatile && !harmless.MatchString(d.Text), mislabelled.MatchString(d.Text):
		r.refuse("may have side effects")
	}
}
