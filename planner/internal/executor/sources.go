package executor

import (
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/direct"
	"quern/internal/domain"
	"quern/sqlstep"
)

// Source is a database that SQL steps may read.
type Source struct {
	Name      string
	ID        string // tells it from a removed source that had the same name; may be empty
	DB        *sqlstep.Source
	Role      string // the database role that queries run as; may be empty
	Private   bool   // no stored value or result row reaches the model
	Knowledge domain.Knowledge
}

// DefaultSource is the name of the source for steps that name none. It may be empty.
func (x *Executor) DefaultSource() string {
	if x.config.Source == "" && len(x.config.Sources) == 1 {
		return x.config.Sources[0].Name
	}
	return x.config.Source
}

// SourceName is the source that a step would read. It is empty for code.
func (x *Executor) SourceName(planned domain.PlanStep) string {
	switch {
	case !domain.KindOf(planned.Kind).ReadsSource:
		return ""
	case planned.Source != "":
		return planned.Source
	}
	return x.DefaultSource()
}

// Source returns nil for an unknown name.
func (x *Executor) Source(name string) *Source {
	if i := slices.IndexFunc(x.config.Sources, func(s Source) bool { return s.Name == name }); i >= 0 {
		return &x.config.Sources[i]
	}
	return nil
}

// SourceOf is the source that a step read. It is nil for code and for a removed source, even if another has its name now.
func (x *Executor) SourceOf(step *domain.Step) *Source {
	source := x.Source(x.SourceName(domain.Planned(*step)))
	if RunsCode(step) || source == nil || step.SourceID != "" && step.SourceID != source.ID {
		return nil
	}
	return source
}

// HasRead reports whether a step of the conversation read a source of that name.
func (x *Executor) HasRead(name string) bool {
	return slices.ContainsFunc(x.steps, func(step *domain.Step) bool { return step.Source == name && reachedSource(step) })
}

// reachedSource tells a query that met a real source from one that named none.
func reachedSource(step *domain.Step) bool {
	return ReadsSource(step) && (step.Status == domain.Succeeded || step.SourceID != "")
}

// openSource gives the source that a running step names, or the step's failure.
func (x *Executor) openSource(step *domain.Step) (*Source, error) {
	source := x.Source(step.Source)
	switch {
	case source == nil:
		return nil, x.refuse(step, x.unknownSource(step.Source))
	case source.DB == nil:
		return nil, x.refuse(step, fault.New(fault.SourceUnavailable, "source %q cannot be opened", source.Name))
	}
	return source, nil
}

func (x *Executor) unknownSource(name string) *fault.Error {
	class := fault.SourceUnavailable
	if x.config.ByModel {
		class = fault.SQLError
	}
	var names []string
	for _, source := range x.config.Sources {
		names = append(names, source.Name)
	}
	switch {
	case name == "" && len(names) == 0:
		return fault.New(class, "a SQL step needs a source, and this run has none")
	case name == "":
		return fault.New(class, `the step must name its "source", one of: %s`, strings.Join(names, ", "))
	case x.HasRead(name): // No other source can stand in for it, so there is nothing to repair.
		return fault.New(fault.SourceUnavailable, "source %.80q, which this conversation read, has been removed", name)
	case len(names) == 0:
		return fault.New(class, "there is no source %.80q, nor any other", name)
	}
	return fault.New(class, "there is no source %.80q; the sources are: %s", name, strings.Join(names, ", "))
}

// Direct is a source as the questions that need no model see it.
func (x *Executor) Direct(name string) direct.Source {
	source := x.Source(name)
	return direct.Source{
		Name: source.Name, DB: source.DB, Role: source.Role, Private: source.Private, Knowledge: source.Knowledge,
		QueryTimeout: x.config.Limits.QueryTimeout,
	}
}
