package metrics

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/sqlstep"
)

// Bounds on a proposal, which someone has to read.
const (
	maxProposedTables  = 25
	maxColumnsOfATable = 6
	maxProfiledColumns = 40
	profiledRows       = 10_000
	maxDimensionValues = 250
)

// proposer adds to a proposal what the knowledge lacks.
type proposer struct {
	*Model
	probe    Probe
	proposal domain.Knowledge
	taken    names
	homes    map[string]int // how many of the chosen tables have a column of each name
}

// Propose drafts the metrics and dimensions that the knowledge lacks, with the joins and keys that columns' names imply.
// It goes by names, types and counts of rows, so no stored value is in the result. No draft needs another metric.
func Propose(knowledge domain.Knowledge, catalog *sqlstep.Catalog, engine string, probe Probe) domain.Knowledge {
	p := &proposer{Model: NewModel(knowledge, catalog, engine), probe: probe, taken: names{}, homes: map[string]int{}}
	for _, metric := range knowledge.Metrics {
		for _, name := range append(metric.Synonyms.List(), metric.Name) {
			p.taken.unique(snakeCase(name))
		}
	}
	for _, dimension := range knowledge.Dimensions {
		p.taken.unique(dimension.Name)
	}
	tables := slices.Clone(p.tables)
	slices.SortStableFunc(tables, func(a, b *table) int { return cmp.Compare(b.Rows, a.Rows) })
	tables = slices.DeleteFunc(tables, func(t *table) bool { return bookkeeping.MatchString(snakeCase(t.Name)) })
	tables = tables[:min(len(tables), maxProposedTables)]
	for _, t := range tables {
		p.joinsOf(t)
		for _, column := range t.Columns {
			p.homes[snakeCase(column.Name)]++
		}
	}
	for _, t := range tables {
		p.metricsOf(t)
	}
	for _, t := range tables {
		p.dimensionsOf(t)
	}
	return p.proposal
}

// noun is what one of a table's rows is called.
func (t *table) noun() string { return singular(tablePrefix.ReplaceAllString(snakeCase(t.Name), "")) }

// isJoinedBy reports whether a column is in the condition of any join.
func (t *table) isJoinedBy(column *sqlstep.Column) bool {
	return slices.ContainsFunc(t.hops, func(h hop) bool { return slices.Contains(h.columns(1-h.to), column) })
}

// joinsOf reads a column such as customer_id as a join to customers, if the column that it would refer to has no repeats.
func (p *proposer) joinsOf(child *table) {
	for i := range child.Columns {
		column := &child.Columns[i]
		parent, key := p.referent(child, column)
		if parent == nil || child.isJoinedBy(column) {
			continue
		}
		if !slices.Equal(parent.key, []string{key.Name}) {
			if len(parent.key) > 0 {
				continue
			}
			if repeats := p.probe(keyTrial(parent, []*sqlstep.Column{key}).SQL); repeats == nil || repeats.NumRows() > 0 {
				continue
			}
			parent.key = []string{key.Name}
			p.proposal.Tables = append(p.proposal.Tables, domain.TableNote{Name: parent.SQLName, PrimaryKey: parent.key})
		}
		(&join{tables: [2]*table{child, parent}, equal: [2][]*sqlstep.Column{{column}, {key}}}).add()
		p.proposal.Joins = append(p.proposal.Joins, domain.Join{Left: child.SQLName, Right: parent.SQLName, On: child.spell(column) + " = " + parent.spell(key)})
	}
}

// referent is the one other table of the schema that a column is named after, and the column there that it stands for.
func (p *proposer) referent(child *table, column *sqlstep.Column) (parent *table, key *sqlstep.Column) {
	match := keyName.FindStringSubmatch(snakeCase(column.Name))
	if match == nil {
		return nil, nil
	}
	named := slices.DeleteFunc(slices.Clone(p.tables), func(t *table) bool { return t == child || t.Schema != child.Schema || t.noun() != match[1] })
	if len(named) != 1 || child.noun() == match[1] {
		return nil, nil
	}
	key = cmp.Or(named[0].column(column.Name), named[0].column(match[2]))
	if key == nil || textType.MatchString(key.Type) != textType.MatchString(column.Type) {
		return nil, nil
	}
	return named[0], key
}

// nameFor is a column's own name, or where that says too little, its table's and its own.
func (p *proposer) nameFor(t *table, column *sqlstep.Column) string {
	name := snakeCase(column.Name)
	if (p.homes[name] > 1 || vagueName.MatchString(name)) && !strings.HasPrefix(name, t.noun()+"_") {
		return t.noun() + "_" + name
	}
	return name
}

// claim reports whether a name is free, and takes it.
func (p *proposer) claim(name string) bool {
	return name != "" && len(name) <= domain.MaxDefinitionName && p.taken.unique(name) == name
}

// isDefined reports whether a definition reads as the draft would, whatever its filter.
func (p *proposer) isDefined(t *table, draft, ownTable, ownSQL string) bool {
	plain := func(sql string) string {
		e, _ := p.parse(sql, t) // One that cannot be read equals no draft.
		return strings.ToLower(e.write(func(_ int, ref reference) string { return ref.table.spell(ref.column) }))
	}
	own, err := p.table(ownTable)
	return err == nil && own == t && plain(ownSQL) == plain(draft)
}

func (p *proposer) metricsOf(t *table) {
	when := timeOf(t)
	add := func(name, sql, description string) {
		isKnown := slices.ContainsFunc(p.metrics, func(m domain.Metric) bool { return p.isDefined(t, sql, m.Table, m.SQL) })
		if !isKnown && p.claim(name) {
			p.proposal.Metrics = append(p.proposal.Metrics, domain.Metric{Name: name, Description: description, Table: t.SQLName, SQL: sql, Time: when})
		}
	}
	var figures []*sqlstep.Column
	onlyLinks := len(t.Columns) > 1
	for i := range t.Columns {
		column := &t.Columns[i]
		isKey := t.isJoinedBy(column) || slices.Contains(t.key, column.Name)
		onlyLinks = onlyLinks && isKey
		if !isKey && numberType.MatchString(column.Type) && !isFlag(column) && !notAFigure.MatchString(snakeCase(column.Name)) {
			figures = append(figures, column)
		}
	}
	if !onlyLinks {
		add(plural(t.noun()), "count(*)", "")
	}
	quantity := slices.IndexFunc(figures, func(c *sqlstep.Column) bool { return quantityName.MatchString(snakeCase(c.Name)) })
	price := slices.IndexFunc(figures, func(c *sqlstep.Column) bool { return priceName.MatchString(snakeCase(c.Name)) })
	if quantity >= 0 && price >= 0 {
		add(t.noun()+"_value", fmt.Sprintf("sum(%s * %s)", t.spell(figures[quantity]), t.spell(figures[price])), "")
	}
	for _, column := range figures[:min(len(figures), maxColumnsOfATable)] {
		if noSum.MatchString(snakeCase(column.Name)) {
			add("average_"+p.nameFor(t, column), "avg("+t.spell(column)+")", column.Comment)
		} else {
			add(p.nameFor(t, column), "sum("+t.spell(column)+")", column.Comment)
		}
	}
}

// timeOf is when a table's row happened. A part of something, as an order's line is, has the time of the whole.
func timeOf(t *table) string {
	if own := ownTime(t); own != nil {
		return t.spell(own)
	}
	for _, h := range t.hops {
		whole := h.target()
		if when := ownTime(whole); when != nil && h.isToOne() && strings.HasPrefix(t.noun(), whole.noun()+"_") {
			return whole.spell(when)
		}
	}
	return ""
}

// ownTime prefers a date that is named after the table, then one of creation, then the first.
func ownTime(t *table) (best *sqlstep.Column) {
	rank := func(column *sqlstep.Column) int {
		switch name := snakeCase(column.Name); {
		case !momentType.MatchString(column.Type) || sideDate.MatchString(name):
			return 0
		case strings.HasPrefix(name, t.noun()):
			return 3
		case strings.HasPrefix(name, "creat"):
			return 2
		}
		return 1
	}
	most := 0
	for i := range t.Columns {
		if its := rank(&t.Columns[i]); its > most {
			best, most = &t.Columns[i], its
		}
	}
	return best
}

func (p *proposer) dimensionsOf(t *table) {
	columns := p.groupingColumns(t)
	for _, column := range columns[:min(len(columns), maxColumnsOfATable)] {
		name, sql := p.nameFor(t, column), t.spell(column)
		if t.isLabel(column) {
			name = t.noun()
		}
		if slices.ContainsFunc(p.dimensions, func(d domain.Dimension) bool { return p.isDefined(t, sql, d.Table, d.SQL) }) {
			continue
		}
		for _, role := range rolesOf(t) {
			if name := role.prefix + name; p.claim(name) {
				p.proposal.Dimensions = append(p.proposal.Dimensions, domain.Dimension{Name: name, Description: column.Comment, Table: t.SQLName, SQL: sql, Via: role.via})
			}
		}
	}
}

// role is a way to a table, as a flight's origin is to airports.
type role struct{ prefix, via string }

// rolesOf gives one role with no name, unless some table refers to this one by several columns.
func rolesOf(t *table) (roles []role) {
	for _, h := range t.hops {
		isTwin := func(other hop) bool { return other != h && other.target() == h.target() && !other.isToOne() }
		if !h.isToOne() && h.unique[1-h.to] && h.target() != t && slices.ContainsFunc(t.hops, isTwin) {
			column := h.columns(h.to)[0]
			roles = append(roles, role{prefix: keyName.ReplaceAllString(snakeCase(column.Name), "$1") + "_", via: h.target().spell(column)})
		}
	}
	if roles == nil {
		return []role{{}}
	}
	return roles
}

// isLabel reports whether a column names the table's rows.
func (t *table) isLabel(column *sqlstep.Column) bool {
	return labelName.MatchString(strings.TrimPrefix(snakeCase(column.Name), t.noun()+"_"))
}

func isFlag(column *sqlstep.Column) bool { return flagType.MatchString(column.Type) }

// groupingColumns are the texts and flags whose values repeat, and the label of a short table that others refer to.
// Viewers can group by any dimension, so what may tell who a person is stays out.
func (p *proposer) groupingColumns(t *table) (chosen []*sqlstep.Column) {
	var candidates []*sqlstep.Column
	var list, counts []string
	for i := range t.Columns {
		column := &t.Columns[i]
		isPersonal := personalName.MatchString(snakeCase(column.Name)) || t.isLabel(column) && people.MatchString(t.noun())
		isText := textType.MatchString(column.Type) || strings.HasPrefix(strings.ToLower(column.Type), "enum")
		if (isText || isFlag(column)) && !isPersonal && !t.isJoinedBy(column) && len(candidates) < maxProfiledColumns {
			candidates, list = append(candidates, column), append(list, column.SQLName)
			counts = append(counts, "count(DISTINCT "+column.SQLName+")", "count("+column.SQLName+")")
		}
	}
	if candidates == nil {
		return nil
	}
	profile := p.probe(fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s LIMIT %d) AS head", strings.Join(counts, ", "), strings.Join(list, ", "), t.SQLName, profiledRows))
	if profile == nil {
		return nil
	}
	isReferredTo := slices.ContainsFunc(t.hops, func(h hop) bool { return h.unique[1-h.to] && !h.isToOne() })
	for i, column := range candidates {
		values, _ := profile.Float(0, 2*i)
		rows, _ := profile.Float(0, 2*i+1)
		if values > 1 && values <= maxDimensionValues && (2*values <= rows || isReferredTo && t.isLabel(column)) {
			chosen = append(chosen, column)
		}
	}
	return chosen
}
