package pyexec

// TableRules returns the Python modules that turn a stored table into a DataFrame and a step's result into a table,
// as source by module name. They belong to the Python package quern_runner. With them, a step's code gives the same
// tables outside a sandbox as inside one. Each imports only modules that come before it in the alphabet, and
// clock.use_zone sets what [Step.TimeZone] does.
func TableRules() map[string]string {
	sources := map[string]string{}
	for _, module := range []string{"amends", "clock", "columns", "inputs", "keys", "results"} {
		source, _ := embedded.ReadFile("quern_runner/" + module + ".py")
		sources[module] = string(source)
	}
	return sources
}
