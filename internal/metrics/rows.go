package metrics

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// rows writes a FROM and a WHERE that give each row of one table at most once for each group that it belongs to.
// It keeps the first error that it meets.
type rows struct {
	model      *Model
	root       *node
	aliases    names
	branches   []*branch
	extraJoins []string
	conditions []string
	joined     []*table
	strays     []string // of all the expressions that were written
	err        error
}

// node is a table in the tree of joins.
type node struct {
	table    *table
	alias    string
	parent   *node
	hop      hop
	children []*node // those that are joined in the same FROM
	branch   *branch // nil on the trunk, where each row of the root has at most one row
}

// branch is all that lies beyond a join to many rows. It is a subquery, so that those rows multiply nothing.
type branch struct {
	top        *node
	alias      string
	groups     []string // a select list
	conditions []string
	// needsPartner is set once a condition is false of a row that has no partner here.
	needsPartner bool
}

func (m *Model) rowsOf(t *table) *rows {
	r := &rows{model: m, aliases: names{}}
	r.root = &node{table: t, alias: r.aliasFor(t)}
	return r
}

func (r *rows) fail(what string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", what, err)
	}
}

func (r *rows) aliasFor(t *table) string {
	if name := r.aliases.unique(t.Name); name != t.Name {
		return r.model.dialect.quote(name)
	}
	return r.model.dialect.lastName(t.SQLName)
}

// follow joins the tables of a path, except those that are joined already. It adds new branches to those given.
func (r *rows) follow(from *node, p path, branches *[]*branch) *node {
	for _, h := range p {
		from = r.step(from, h, branches)
	}
	return from
}

func (r *rows) step(from *node, h hop, branches *[]*branch) *node {
	for _, child := range from.children {
		if child.hop == h {
			return child
		}
	}
	for _, b := range *branches {
		if b.top.parent == from && b.top.hop == h {
			return b.top
		}
	}
	next := &node{table: h.target(), alias: r.aliasFor(h.target()), parent: from, hop: h, branch: from.branch}
	r.joined = append(r.joined, next.table)
	if h.isToOne() || from.branch != nil {
		from.children = append(from.children, next)
	} else {
		next.branch = &branch{top: next}
		*branches = append(*branches, next.branch)
	}
	return next
}

// write gives an expression that has one value for each row of a node.
func (r *rows) write(what string, at *node, e expression) string {
	r.strays = append(r.strays, e.strays...)
	return e.write(func(_ int, ref reference) string {
		p, err := r.model.pathToOne(at.table, ref.table)
		r.fail(what, err)
		return r.follow(at, p, &r.branches).alias + "." + ref.column.SQLName
	})
}

// place joins a field's table, and gives the field's SQL there. A row with no partner has null, whatever that SQL says.
func (r *rows) place(f *field) (sql string, in *branch) {
	p, err := r.model.route(r.root.table, f)
	if err != nil {
		r.fail("field "+f.name, err)
		return "", nil
	}
	at := r.follow(r.root, p, &r.branches)
	sql = r.write("dimension "+strconv.Quote(f.name), at, f.sql)
	if f.sql.plainColumn() != nil || at == r.root || at.branch != nil && at.branch.top == at {
		return f.sql.operand(sql), at.branch
	}
	witness := at.hop.columns(at.hop.to)[0]
	return fmt.Sprintf("CASE WHEN %s.%s IS NOT NULL THEN %s END", at.alias, witness.SQLName, sql), at.branch
}

// group gives the SQL to group by a field, and whether a row can be in several of its groups.
func (r *rows) group(f *field) (sql string, overlaps bool) {
	sql, b := r.place(f)
	if b == nil {
		return sql, false
	}
	if b.alias == "" {
		b.alias = r.model.dialect.quote(r.aliases.unique(b.top.table.Name + "_groups"))
	}
	column := r.model.dialect.quote(f.name)
	b.groups = append(b.groups, sql+" AS "+column)
	return b.alias + "." + column, true
}

// keep applies one of the query's filters.
func (r *rows) keep(c condition) {
	sql, b := r.place(c.field)
	if b == nil {
		r.conditions = append(r.conditions, c.write(sql))
		return
	}
	b.conditions = append(b.conditions, c.write(sql))
	b.needsPartner = b.needsPartner || !c.holdsOfNull
}

// filter applies a metric's own filter. Across a join to many rows, it must hold of one of them; or, if there is none,
// of nulls in their place.
func (r *rows) filter(text string) {
	e, err := r.model.parse(text, r.root.table)
	r.fail("filter", err)
	r.strays = append(r.strays, e.strays...)
	var own []*branch
	nodes := make([]*node, len(e.refs))
	for i, ref := range e.refs {
		p, err := r.model.path(r.root.table, ref.table)
		r.fail("filter", err)
		nodes[i] = r.follow(r.root, p, &own)
	}
	spell := func(i int, ref reference) string { return nodes[i].alias + "." + ref.column.SQLName }
	sql := e.write(spell)
	if slices.ContainsFunc(e.tokens, func(t token) bool { return t.depth == 0 && t.is("OR", "XOR", "|") }) {
		sql = "(" + sql + ")"
	}
	switch {
	case len(own) > 1:
		r.fail("filter", fmt.Errorf("a row of %s may have several rows of both %s and %s; write one of the two conditions as EXISTS (SELECT ...)",
			r.root.table.SQLName, own[0].top.table.SQLName, own[1].top.table.SQLName))
	case len(own) == 1 && slices.ContainsFunc(e.tokens, func(t token) bool { return t.is("IS", "OR", "NOT", "CASE", "(", "<", "|") }):
		alone := e.write(func(i int, ref reference) string {
			if nodes[i].branch != nil {
				return r.model.dialect.nullOf(ref.column)
			}
			return spell(i, ref)
		})
		sql = fmt.Sprintf("(%s OR NOT %s AND (%s))", r.exists(own[0], sql), r.hasPartner(own[0]), alone)
	case len(own) == 1:
		sql = r.exists(own[0], sql)
	}
	r.conditions = append(r.conditions, sql)
}

// checkStrays refuses a bare name that the database would find in a table that happens to be joined. Its meaning would
// then change with the query.
func (r *rows) checkStrays() {
	for _, name := range r.strays {
		for _, t := range r.joined {
			if column := t.column(name); column != nil {
				r.fail(fmt.Sprintf("its table has no column %.80q", name), fmt.Errorf("if %s is meant, write that", t.spell(column)))
			}
		}
	}
}

// clauses gives the FROM and the WHERE.
func (r *rows) clauses() string {
	from, conditions := "FROM "+r.tree(r.root), slices.Clone(r.conditions)
	for _, b := range r.branches {
		var matched string
		if len(b.groups) == 0 {
			matched = r.exists(b, b.conditions...)
		} else {
			from += "\n" + r.groupsJoin(b)
			matched = b.alias + ".matched IS NOT NULL"
		}
		switch {
		case len(b.conditions) > 0 && !b.needsPartner:
			conditions = append(conditions, "("+matched+" OR NOT "+r.hasPartner(b)+")")
		case len(b.groups) == 0:
			conditions = append(conditions, matched)
		}
	}
	return strings.Join(append([]string{from}, r.extraJoins...), "\n") + where(conditions)
}

func (r *rows) source(n *node) string {
	if n.alias == r.model.dialect.lastName(n.table.SQLName) {
		return n.table.SQLName
	}
	return n.table.SQLName + " AS " + n.alias
}

func (n *node) on() string { return n.hop.condition(n.parent.alias, n.alias) }

func (r *rows) tree(top *node) string { return r.source(top) + r.joinsBelow(top) }

func (r *rows) joinsBelow(n *node) (sql string) {
	for _, child := range n.children {
		sql += "\nLEFT JOIN " + r.source(child) + " ON " + child.on() + r.joinsBelow(child)
	}
	return sql
}

func (r *rows) exists(b *branch, conditions ...string) string {
	return "EXISTS " + nested("SELECT 1\nFROM "+r.tree(b.top)+where(append([]string{b.top.on()}, conditions...)))
}

func (r *rows) hasPartner(b *branch) string {
	return "EXISTS (SELECT 1 FROM " + r.source(b.top) + " WHERE " + b.top.on() + ")"
}

// groupsJoin joins the distinct groups that each value of the join's columns has. That needs no key of either table.
func (r *rows) groupsJoin(b *branch) string {
	top, h := b.top, b.top.hop
	outer := h.columns(1 - h.to)
	from, inner, holder := r.tree(top), h.equal[h.to], top
	if h.on != nil { // Only the table on this side can say which of its values the condition holds of.
		from = r.source(top.parent) + "\nJOIN " + r.source(top) + " ON " + top.on() + r.joinsBelow(top)
		inner, holder = outer, top.parent
	}
	var list, matches []string
	for i, column := range inner {
		key := "key_" + strconv.Itoa(i+1)
		list = append(list, holder.alias+"."+column.SQLName+" AS "+key)
		mayBeNull := i >= len(h.equal[0]) && outer[i].Nullable
		matches = append(matches, same(b.alias+"."+key, top.parent.alias+"."+outer[i].SQLName, mayBeNull))
	}
	kind := "LEFT JOIN "
	if b.needsPartner {
		kind = "JOIN "
	} else if len(b.conditions) > 0 {
		list = append(list, "1 AS matched")
	}
	subquery := "SELECT DISTINCT " + strings.Join(append(list, b.groups...), ", ") + "\nFROM " + from + where(b.conditions)
	return kind + nested(subquery) + " AS " + b.alias + " ON " + strings.Join(matches, " AND ")
}
