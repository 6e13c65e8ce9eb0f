package pgguard

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"quern/sqlstep/internal/engine"
)

// Definition is one thing that a Name may stand for, as the catalog describes it.
type Definition struct {
	Of Name
	// Language is a function's language, or "query" for what a view, policy, operator, aggregate, type or default
	// argument runs, written as SELECT statements.
	Language string
	Volatile bool
	Builtin  bool
	// Text is the query, a function's CREATE statement, or the name of a function in another language.
	Text string
}

// Lookup finds the definitions of names. Those that run no code have none.
type Lookup func(names []Name) ([]Definition, error)

// Judge follows names through one version of a catalog, and remembers what it found. Its zero value is ready.
type Judge struct{ known sync.Map } // Name to *references

// Clear refuses names if any of them leads to a side effect.
func (j *Judge) Clear(names []Name, lookup Lookup) error {
	reachedFrom := map[Name]Name{}
	for _, name := range names {
		reachedFrom[name] = Name{}
	}
	for len(names) > 0 {
		if err := j.learn(names, lookup); err != nil {
			return err
		}
		var next []Name
		for _, name := range names {
			stored, _ := j.known.Load(name)
			found := stored.(*references)
			if found.refusal != "" {
				return engine.Reject("%s %s", route(name, reachedFrom), found.refusal)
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
	return nil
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
		learnt[definition.Of].addDefinition(definition)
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

var (
	// harmless are the volatile functions that change nothing: chance, clocks, sleep, sizes and statistics.
	harmless = anyOf(
		`random(_normal)?`, `array_(sample|shuffle)`, `gen_random_(uuid|bytes)`, `gen_salt`, `normal_rand`,
		`uuidv[47]`, `uuid_generate_v(1|1mc|4)`, `clock_timestamp`, `timeofday`, `pg_sleep(_for|_until)?`,
		`pg_(relation|total_relation|table|indexes|database|tablespace)_size`, `pg_partition_(tree|ancestors)`,
		`pg_stat_get_\w+`, `pg_stat_statements(_info)?`, `pg_lock_status`, `pg_blocking_pids`, `pg_sequence_last_value`,
		`pg_is_in_recovery`, `pg_current_wal_lsn`, `pg_last_wal_(receive|replay)_lsn`, `pg_last_xact_replay_timestamp`,
		`current_query`, `pg_jit_available`, `pg_collation_actual_version`,
	)
	// mislabelled are not marked volatile, yet take a transaction id, run SQL that they are given, or read files.
	mislabelled = anyOf(
		`txid_current`, `pg_current_xact_id`, `(table|schema|database)_to_xml\w*`, `connectby`, `xpath_table`, `pg_config`,
	)
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.Join(patterns, "|") + ")$")
}

func (r *references) addDefinition(d Definition) {
	switch {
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
