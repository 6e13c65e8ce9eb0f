package service

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"quern/internal/runner"
	"quern/internal/store"
)

// ReportParameter is a filter that a report's parts share.
type ReportParameter struct {
	Parameter
	// Varies says that the parts have different defaults, so that each keeps its own until the filter is set.
	Varies bool `json:"varies"`
}

// unfixed lists the parameters of an item's analysis that the item leaves to the report.
func unfixed(item store.ReportItem, analysis store.Analysis) []Parameter {
	return slices.DeleteFunc(slices.Clone(analysis.Definition.Parameters), func(parameter Parameter) bool {
		_, fixed := item.Params[parameter.Name]
		return fixed
	})
}

// filtersOf merges the items' parameters by name, in the order in which they first appear.
func filtersOf(layout store.Layout, analyses library) []ReportParameter {
	filters := []ReportParameter{}
	for _, item := range layout.Items {
		for _, parameter := range unfixed(item, analyses[item.Analysis]) {
			at := slices.IndexFunc(filters, func(filter ReportParameter) bool { return filter.Name == parameter.Name })
			switch {
			case at < 0:
				filters = append(filters, ReportParameter{Parameter: parameter})
			case parameter.Default == nil || filters[at].Varies:
			case filters[at].Default == nil:
				filters[at].Default = parameter.Default
			case versionOf(filters[at].Default) != versionOf(parameter.Default):
				filters[at].Default, filters[at].Varies = nil, true
			}
		}
	}
	for i, filter := range filters {
		if value, set := layout.Params[filter.Name]; set {
			filters[i].Default, filters[i].Varies = value, false
		}
	}
	return filters
}

// checkFilters refuses a value that is not for one of a report's filters, or not of its type.
func checkFilters(filters []ReportParameter, given map[string]json.RawMessage) error {
	declared := make([]Parameter, len(filters))
	for i, filter := range filters {
		declared[i] = filter.Parameter
	}
	return checkValues("This report", declared, given)
}

// checkValues takes the subject of its message, such as "This report".
func checkValues(subject string, declared []Parameter, given map[string]json.RawMessage) error {
	names := make([]string, len(declared))
	for i, parameter := range declared {
		names[i] = parameter.Name
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		at := slices.Index(names, name)
		if at < 0 {
			return invalid("%s has no parameter %q. It takes: %s.", subject, name, cmp.Or(strings.Join(names, ", "), "none"))
		}
		if _, err := runner.ParseArgument(declared[at], given[name]); err != nil {
			return err
		}
	}
	return nil
}

// filterValues gives each filter the value that was given, or else its default. One that varies may stay without.
func filterValues(filters []ReportParameter, given map[string]json.RawMessage) (map[string]json.RawMessage, error) {
	if err := checkFilters(filters, given); err != nil {
		return nil, err
	}
	values := map[string]json.RawMessage{}
	for _, filter := range filters {
		value, isGiven := given[filter.Name]
		if !isGiven {
			value = filter.Default
		}
		if value != nil {
			values[filter.Name] = value
		} else if !filter.Varies {
			return nil, invalid("Parameter %q (%s) has no default, so it must be given.", filter.Name, filter.Type)
		}
	}
	return values, nil
}

// argumentsOf gives an item's own values, and those of the filters that it follows.
func argumentsOf(item ReportItem, filters map[string]json.RawMessage) map[string]json.RawMessage {
	arguments := map[string]json.RawMessage{}
	maps.Copy(arguments, item.Params)
	for _, name := range item.Follows {
		if value, set := filters[name]; set {
			arguments[name] = value
		}
	}
	return arguments
}
