package metrics

import (
	"regexp"
	"strconv"
	"strings"
)

// plainName needs no quotes, given that it is not a keyword.
var plainName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// names hands out names that differ from each other in more than case.
type names map[string]bool

func (taken names) unique(wanted string) string {
	const longest = 58 // PostgreSQL would cut a number off a longer name.
	name := wanted
	for n := 2; taken[strings.ToLower(name)]; n++ {
		name = strings.ToValidUTF8(wanted[:min(len(wanted), longest)], "") + "_" + strconv.Itoa(n)
	}
	taken[strings.ToLower(name)] = true
	return name
}

// lineBreak stands for a line break within a definition's string until the statement is whole, so that indenting spares it.
const lineBreak = "\x00"

func indented(sql string) string { return "  " + strings.ReplaceAll(sql, "\n", "\n  ") }

func nested(sql string) string { return "(\n" + indented(sql) + "\n)" }

func where(conditions []string) string {
	if len(conditions) == 0 {
		return ""
	}
	return "\nWHERE " + strings.TrimSpace(indented(strings.Join(conditions, "\nAND ")))
}

func selectList(items []string) string {
	const width = 100
	if line := "SELECT " + strings.Join(items, ", "); len(line) <= width {
		return line
	}
	return "SELECT\n" + indented(strings.Join(items, ",\n"))
}

// groupBy groups by the first columns of the select list.
func groupBy(count int) string {
	if count == 0 {
		return ""
	}
	positions := make([]string, count)
	for i := range positions {
		positions[i] = strconv.Itoa(i + 1)
	}
	return "\nGROUP BY " + strings.Join(positions, ", ")
}

func as(sql, name string) string {
	if sql == name {
		return name
	}
	return sql + " AS " + name
}

func same(a, b string, mayBeNull bool) string {
	if mayBeNull {
		return "(" + a + " = " + b + " OR " + a + " IS NULL AND " + b + " IS NULL)"
	}
	return a + " = " + b
}
