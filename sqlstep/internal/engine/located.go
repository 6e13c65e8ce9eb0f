package engine

// Placed is a token with its offset in the statement, and the number of round brackets around it.
// A bracket itself is outside its pair.
type Placed struct {
	Token
	Start, Depth int
}

// End is the offset just past the token.
func (p Placed) End() int { return p.Start + len(p.Text) }

// Located holds a statement's tokens, without spaces and comments.
type Located []Placed

// Locate splits sql, and notes where each token lies.
func (s Syntax) Locate(sql string) (tokens Located) {
	start, depth := 0, 0
	for token := range s.Tokens(sql) {
		if token.Text == ")" {
			depth = max(depth-1, 0)
		}
		if token.Kind != Space {
			tokens = append(tokens, Placed{token, start, depth})
		}
		if token.Text == "(" {
			depth++
		}
		start += len(token.Text)
	}
	return tokens
}

// At is the ith token. Beyond either end it is an empty one, outside every bracket.
func (l Located) At(i int) Placed {
	switch {
	case i < 0 || len(l) == 0:
		return Placed{Depth: -1}
	case i >= len(l):
		return Placed{Start: l[len(l)-1].End(), Depth: -1}
	default:
		return l[i]
	}
}

// Closer is the position of the bracket that closes the one at open, or len(l) if none does.
func (l Located) Closer(open int) int {
	i := open + 1
	for l.At(i).Depth > l.At(open).Depth {
		i++
	}
	return i
}
