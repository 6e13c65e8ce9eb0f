package store

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"

	"quern/internal/refusal"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"
)

// Paging asks for one page of a list. Its zero value is the first 100 items.
type Paging struct {
	Cursor string
	Limit  int
}

// List is one page.
type List[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor"`
}

var errBadCursor = refusal.New(refusal.Invalid, "The cursor is not one that this list gave.")

// read gives the key of the last item seen, if any, and the size of the page.
func (p Paging) read() (after *string, limit int, err error) {
	limit = cmp.Or(p.Limit, 100)
	if p.Cursor == "" {
		return nil, limit, nil
	}
	decoded, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	if err != nil {
		return nil, limit, errBadCursor
	}
	return new(string(decoded)), limit, nil
}

// list pages by key. In the query, $1 is the key of the last item seen, or null, and $2 the number of rows to read.
func list[T any](
	ctx context.Context, db sqlx.QueryerContext, what string, paging Paging, key func(T) string, query string, args ...any,
) (List[T], error) {
	after, limit, err := paging.read()
	if err != nil {
		return List[T]{}, err
	}
	items, err := all[T](ctx, db, what, query, append([]any{after, limit + 1}, args...)...)
	if failure, ok := errors.AsType[*pq.Error](err); after != nil && (ok && failure.Code.Class() == "22" || refusal.In(err) != nil) {
		err = errBadCursor
	}
	return firstOf(items, limit, key), err
}

// PageOf pages items that are already in memory, in the order of their keys.
func PageOf[T any](items []T, paging Paging, key func(T) string) (List[T], error) {
	after, limit, err := paging.read()
	for after != nil && len(items) > 0 && key(items[0]) <= *after {
		items = items[1:]
	}
	return firstOf(items, limit, key), err
}

func firstOf[T any](items []T, limit int, key func(T) string) List[T] {
	if len(items) <= limit {
		return List[T]{Items: items}
	}
	return List[T]{Items: items[:limit], NextCursor: new(base64.RawURLEncoding.EncodeToString([]byte(key(items[limit-1]))))}
}

// MapList converts a page's items.
func MapList[A, B any](page List[A], convert func(A) B) List[B] {
	mapped := List[B]{Items: make([]B, len(page.Items)), NextCursor: page.NextCursor}
	for i, item := range page.Items {
		mapped.Items[i] = convert(item)
	}
	return mapped
}

// scanJSON is the Scan method of a type that is stored as JSON. A null leaves it as it is.
func scanJSON(column, into any) error {
	switch text := column.(type) {
	case nil:
		return nil
	case []byte:
		return json.Unmarshal(text, into)
	case string:
		return json.Unmarshal([]byte(text), into)
	default:
		return fmt.Errorf("a %T is not JSON", column)
	}
}

// jsonText is the Value method of a type that is stored as JSON.
func jsonText(value any) (string, error) {
	text, err := json.Marshal(value)
	return string(text), err
}
