package metrics

import (
	"slices"
	"strconv"
	"strings"
)

// assemble writes the whole statement. One scan is the statement itself; several are WITH queries that it combines.
func (c *compiler) assemble(order []sortKey, limit int) (string, error) {
	var measures []*measure
	for _, o := range c.outputs {
		measures = append(measures, o.term.measures()...)
	}
	scans := c.scans(measures)
	c.nameColumns(scans)
	for _, s := range scans {
		if err := c.build(s); err != nil {
			return "", err
		}
	}
	list, body := slices.Clone(scans[0].groups), scans[0].body
	// MySQL cannot test a grouped expression for null in the ORDER BY of the same SELECT.
	isCombined := len(scans) > 1 || c.dialect == mySQL && len(c.groups) > 0
	if isCombined {
		list, body = c.groupColumns(), "FROM "+c.combine(scans)
	}
	leaf := func(m *measure, isOperand bool) string {
		sql := m.aggregate
		if isCombined {
			sql = m.column
		}
		if m.keepNulls {
			return sql
		}
		if m.isCount() && len(scans) > 1 && len(c.groups) > 0 || !m.isCount() && isOperand && isTotal(m.sql.tokens) {
			return "coalesce(" + sql + ", 0)"
		}
		return sql
	}
	columns := c.groupColumns()
	for _, o := range c.outputs {
		list, columns = append(list, o.term.write(c.dialect, leaf, false)), append(columns, c.dialect.quote(o.Name))
	}
	var keys []string
	for _, key := range order {
		keys = append(keys, c.dialect.sortKey(columns[key.column], list[key.column], key.descending))
	}
	for i := range list {
		list[i] = as(list[i], columns[i])
	}
	sql := selectList(list) + "\n" + body
	if len(c.withs) > 0 {
		sql = "WITH " + strings.Join(c.withs, ",\n") + "\n" + sql
	}
	if len(keys) > 0 {
		sql += "\nORDER BY " + strings.Join(keys, ", ")
	}
	if limit > 0 {
		sql += "\nLIMIT " + strconv.Itoa(limit)
	}
	return sql, nil
}

func (c *compiler) groupColumns() (columns []string) {
	for _, g := range c.groups {
		columns = append(columns, c.dialect.quote(g.name))
	}
	return columns
}

// nameColumns gives each distinct aggregate of each scan a column. One that is an output has that output's name.
func (c *compiler) nameColumns(scans []*scan) {
	taken := names{"day_of_row": true}
	for _, g := range c.groups {
		taken.unique(g.name)
	}
	wanted := map[*measure]string{}
	for _, o := range c.outputs {
		for _, m := range o.term.measures() {
			wanted[m] = m.metric.Name
			if o.Role == BeforeRole {
				wanted[m] += "_before"
			}
		}
		if o.term.measure != nil {
			wanted[o.term.measure] = o.Name
		}
	}
	for _, s := range scans {
		bySQL := map[string]string{}
		for _, m := range s.measures {
			sql := m.sql.tokens.String()
			if bySQL[sql] == "" {
				bySQL[sql] = c.dialect.quote(taken.unique(wanted[m]))
			}
			m.column = bySQL[sql]
		}
	}
}

// columns are a scan's measures, without those that repeat an earlier one.
func (s *scan) columns() (distinct []*measure) {
	for _, m := range s.measures {
		if !slices.ContainsFunc(distinct, func(known *measure) bool { return known.column == m.column }) {
			distinct = append(distinct, m)
		}
	}
	return distinct
}

// relationName names a WITH query so that it hides no table.
func (c *compiler) relationName(wanted string) string {
	name := c.relations.unique(wanted)
	for c.byName[strings.ToLower(name)] != nil {
		name = c.relations.unique(wanted)
	}
	if plainName.MatchString(name) {
		return name
	}
	return c.dialect.quote(name)
}

func (c *compiler) with(name, sql string) { c.withs = append(c.withs, name+" AS "+nested(sql)) }

// combine makes each scan a WITH query, and gives a relation with one row for each group that any of them has.
// Stacking and grouping does that on every engine, matches null with null, and takes one pass.
func (c *compiler) combine(scans []*scan) string {
	var relations []string
	for _, s := range scans {
		list := c.groupColumns()
		for i, sql := range s.groups {
			list[i] = as(sql, list[i])
		}
		for _, m := range s.columns() {
			list = append(list, as(m.aggregate, m.column))
		}
		s.name = c.relationName(s.table.Name + "_totals")
		c.with(s.name, selectList(list)+"\n"+s.body)
		relations = append(relations, s.name)
	}
	if len(scans) == 1 || len(c.groups) == 0 {
		return strings.Join(relations, "\nCROSS JOIN ")
	}
	var stack []string
	if c.dialect == postgres && len(scans) > 2 {
		stack = append(stack, c.stacked(scans, scans[0].name+".", scans...)+" WHERE "+never+" -- gives each column its type")
	}
	list := c.groupColumns()
	for _, s := range scans {
		stack = append(stack, c.stacked(scans, "", s))
		for _, m := range s.columns() {
			list = append(list, as("max("+m.column+")", m.column))
		}
	}
	name := c.relationName("combined")
	c.with(name, selectList(list)+"\nFROM "+nested(strings.Join(stack, "\nUNION ALL\n"))+" AS stacked"+groupBy(len(c.groups)))
	return name
}

// stacked selects the columns of all scans from some of them, with null for the others'.
func (c *compiler) stacked(all []*scan, groupsOf string, some ...*scan) string {
	list := c.groupColumns()
	for i := range list {
		list[i] = groupsOf + list[i]
	}
	var from []string
	for _, s := range all {
		isRead := slices.Contains(some, s)
		if isRead {
			from = append(from, s.name)
		}
		for _, m := range s.columns() {
			if isRead {
				list = append(list, m.column)
			} else {
				list = append(list, as("NULL", m.column))
			}
		}
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + strings.Join(from, ", ")
}
