package direct

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"weak"

	"golang.org/x/sync/errgroup"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/grammar"
	"quern/sqlstep"
)

const (
	maxValues      = 5000      // of a dimension; the commonest are kept
	maxKeptValues  = 200_000   // of all sources and roles
	maxListedRows  = 5_000_000 // a larger table is not scanned for its values
	maxValueBytes  = 200
	valuesLifetime = 10 * time.Minute
	lookWait       = 10 * time.Second // for one query that only serves to read a question
	listsWait      = 8 * time.Second  // for lists that are being read
)

// valueList is what is known of a dimension's values.
type valueList struct {
	sql     string // lists them
	values  grammar.Values
	count   int  // of those found, without null
	isText  bool // only text is matched with a question's words
	isWhole bool
}

// unread stands for values that may be any.
func unread(sql string) valueList { return valueList{sql: sql, isText: true} }

// listing is one reading of a list, which all who need it share. A failure is kept too, so that a dimension which is too
// slow to list does not hold up every question.
type listing struct {
	began time.Time
	done  chan struct{}
	list  valueList // guarded by kept
}

// listKey holds the catalog because a source gives a new one when it is refreshed or its schema changes.
type listKey struct {
	catalog   weak.Pointer[sqlstep.Catalog]
	role, sql string
}

// kept spares each question and each keystroke a scan of every dimension.
var kept = struct {
	sync.Mutex
	listings map[listKey]*listing
}{listings: map[listKey]*listing{}}

// listingFor finds a listing, or begins one that the caller must finish.
func listingFor(key listKey) (found *listing, isNew bool) {
	kept.Lock()
	defer kept.Unlock()
	if found = kept.listings[key]; found != nil && time.Since(found.began) < valuesLifetime {
		return found, false
	}
	found = &listing{began: time.Now(), done: make(chan struct{}), list: unread(key.sql)}
	kept.listings[key] = found
	return found, true
}

// finish also drops the listings that are too old or too many.
func (l *listing) finish(list valueList) {
	kept.Lock()
	defer kept.Unlock()
	total := list.count
	maps.DeleteFunc(kept.listings, func(_ listKey, other *listing) bool {
		if time.Since(other.began) > valuesLifetime || total+other.list.count > maxKeptValues {
			return true
		}
		total += other.list.count
		return false
	})
	l.list = list
	close(l.done)
}

// await gives what is known once the listing is done, or has taken long enough.
func (l *listing) await(ctx context.Context) valueList {
	select {
	case <-l.done:
	case <-ctx.Done():
	case <-time.After(time.Until(l.began.Add(listsWait))):
	}
	kept.Lock()
	defer kept.Unlock()
	return l.list
}

// listValues gives the vocabulary the values of each dimension that the role may read. The reading outlasts ctx, since
// the next keystroke ends the request of the last.
func (r *reader) listValues(ctx context.Context, catalog *sqlstep.Catalog) {
	r.lists, r.vocabulary.Values = map[string]valueList{}, map[string]grammar.Values{}
	listings, begun := map[string]*listing{}, map[string]*listing{}
	for _, dimension := range r.model.Dimensions() {
		sql, err := r.model.CommonValues(dimension, maxValues+1)
		if err != nil {
			continue
		}
		r.lists[dimension.Name] = unread(sql)
		if isHuge(catalog, dimension) {
			continue
		}
		found, isNew := listingFor(listKey{weak.Make(catalog), r.Role, sql})
		listings[dimension.Name] = found
		if isNew {
			begun[sql] = found
		}
	}
	go r.readLists(context.WithoutCancel(ctx), begun)
	for name, found := range listings {
		r.lists[name] = found.await(ctx)
		r.vocabulary.Values[name] = r.lists[name].values
	}
}

func isHuge(catalog *sqlstep.Catalog, dimension domain.Dimension) bool {
	name := strings.Trim(dimension.Table[strings.LastIndex(dimension.Table, ".")+1:], "\"`")
	return slices.ContainsFunc(catalog.Tables, func(t sqlstep.Table) bool { return t.Rows > maxListedRows && strings.EqualFold(t.Name, name) })
}

// readLists finishes listings, which are given by their SQL.
func (s Source) readLists(ctx context.Context, listings map[string]*listing) {
	var group errgroup.Group
	group.SetLimit(2)
	for sql, begun := range listings {
		group.Go(func() error {
			begun.finish(s.readList(ctx, sql))
			return nil
		})
	}
	_ = group.Wait() // A list that could not be had says so itself.
}

func (s Source) readList(ctx context.Context, sql string) valueList {
	table, err := s.look(ctx, sql, nil)
	if err != nil {
		return unread(sql)
	}
	texts := firstColumn(table)
	list := valueList{
		sql: sql, count: len(texts), isText: table.Columns()[0].Type == frame.Text, isWhole: table.NumRows() <= maxValues && !table.Truncated(),
	}
	if list.isText {
		list.values = grammar.NewValues(texts)
	}
	return list
}

func (s Source) look(ctx context.Context, sql string, values map[string]any) (*frame.Frame, error) {
	return s.DB.Query(ctx, sqlstep.Query{
		SQL: sql, Params: values, Role: s.Role, TimeZone: s.Knowledge.TimeZone,
		MaxRows: maxValues + 1, MaxBytes: 4 << 20, Timeout: min(cmp.Or(s.QueryTimeout, lookWait), lookWait),
	})
}

// firstColumn leaves out nulls, and empties a text that is too long to be typed.
func firstColumn(table *frame.Frame) (texts []string) {
	for row := range table.NumRows() {
		switch text := table.Text(row, 0); {
		case len(text) > maxValueBytes:
			texts = append(texts, "")
		case !table.IsNull(row, 0):
			texts = append(texts, text)
		}
	}
	return texts
}
