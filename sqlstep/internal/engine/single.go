package engine

import (
	"slices"
	"strings"
)

// Is reports whether the token is one of the keywords or symbols, which are in upper case.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, strings.ToUpper(t.Text)) }

// Name is a word or a quoted name in lower case, for comparing. It is empty for other tokens.
func (t Token) Name() string { return strings.ToLower(t.Bare()) }

// Bare is a word, or a quoted name without its quotes. It is empty for other tokens.
func (t Token) Bare() string {
	switch {
	case t.Kind == Word:
		return t.Text
	case t.Kind == QuotedName && len(t.Text) > 1:
		quote := t.Text[:1]
		return strings.ReplaceAll(t.Text[1:len(t.Text)-1], quote+quote, quote)
	default:
		return ""
	}
}

// Unquote is the text of a string in MySQL, with its escaped quotes and backslashes undone.
func (t Token) Unquote() string {
	if len(t.Text) < 2 {
		return ""
	}
	quote := t.Text[:1]
	return strings.NewReplacer(quote+quote, quote, `\`+quote, quote, `\\`, `\`).Replace(t.Text[1 : len(t.Text)-1])
}

// Significant lists the tokens that are not spaces or comments.
func (s Syntax) Significant(sql string) []Token {
	return slices.DeleteFunc(slices.Collect(s.Tokens(sql)), func(t Token) bool { return t.Kind == Space })
}

// SingleQuery drops the semicolon that ends sql, and refuses early, in plain words, what cannot be one query.
// The caller must still have the server parse it as a subquery, where nothing but a query can stand.
func (s Syntax) SingleQuery(sql string) (string, error) {
	var first Token
	end, read, depth, ended := 0, 0, 0, false
	for token := range s.Tokens(sql) {
		read += len(token.Text)
		switch {
		case token.Kind == Space:
			continue
		case token.Text == ";":
			ended = true
			continue
		case ended:
			return "", Reject("the text holds several statements")
		case token.Text == "(":
			depth++
		case token.Text == ")":
			if depth--; depth < 0 {
				return "", Reject("this one closes a bracket that it has not opened")
			}
		}
		if end == 0 {
			first = token
		}
		end = read
	}
	if !first.Is("SELECT", "WITH", "VALUES", "TABLE", "(") {
		return "", Reject("this one starts with %.20q, not with SELECT or WITH", first.Text)
	}
	return sql[:end], nil
}

// BindSingle is Bind and then SingleQuery.
func (s Syntax) BindSingle(q Query, placeholder Placeholder) (sql string, values []any, err error) {
	if sql, values, err = s.Bind(q.SQL, q.Params, placeholder); err != nil {
		return "", nil, err
	}
	sql, err = s.SingleQuery(sql)
	return sql, values, err
}
