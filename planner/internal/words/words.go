// Package words compares a question with names and other questions, word by word.
package words

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTerms = 64

// Terms are a text's distinct stems, without the commonest words. Each has one bit of a Set.
type Terms struct {
	sets   map[string]Set
	starts *[256]bool // by startOf: lets most words be passed over unstemmed
}

func startOf(word string) byte { return word[0]*31 + word[min(len(word)-1, 1)] }

// Len counts the terms.
func (t Terms) Len() int { return len(t.sets) }

// Set is some of the Terms.
type Set uint64

// Len counts the terms in the set.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

var common = strings.Fields(`a an the of in on at by for to from with and or is are was were be been do does did has have had
	what which who whom whose when where how why many much me my our we you i it this that these those there per each all any
	show list give tell find get please than s most least highest lowest`)

// Of takes the first 64 terms of text.
func Of(text string) Terms {
	t := Terms{sets: map[string]Set{}, starts: new([256]bool)}
	eachWord(text, func(word string) {
		if term := stem(word); t.sets[term] == 0 && t.Len() < maxTerms && !slices.Contains(common, word) {
			t.sets[term], t.starts[startOf(word)] = 1<<t.Len(), true
		}
	})
	return t
}

// In finds the terms that text has. It runs on every column of a catalog, so it must be quick.
func (t Terms) In(text string) Set {
	var found Set
	eachWord(text, func(word string) {
		if t.starts[startOf(word)] {
			found |= t.sets[stem(word)]
		}
	})
	return found
}

// AllIn reports whether there are terms, and text has every one.
func (t Terms) AllIn(text string) bool {
	return t.Len() > 0 && t.In(text).Len() == t.Len()
}

// Similarity is the share of terms that two texts have in common, from 0 to 1.
func (t Terms) Similarity(other Terms) float64 {
	shared := 0
	for term := range other.sets {
		if t.sets[term] != 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(t.Len()+other.Len(), 1))
}

// List is a text's words, in lower case.
func List(text string) (all []string) {
	eachWord(text, func(word string) { all = append(all, word) })
	return all
}

// HasPhrase reports whether text has the words of phrase in a row, whatever their endings.
func HasPhrase(text, phrase string) bool {
	stems := func(text string) (joined string) {
		eachWord(text, func(word string) { joined += stem(word) + " " })
		return " " + joined
	}
	wanted := stems(phrase)
	return wanted != " " && strings.Contains(stems(text), wanted)
}

// Without lists the words of text whose stems other lacks.
func Without(text, other string) []string {
	stems := map[string]bool{}
	eachWord(other, func(word string) { stems[stem(word)] = true })
	return slices.DeleteFunc(List(text), func(word string) bool { return stems[stem(word)] })
}

// eachWord splits at punctuation, underscores and camelCase. Scripts without spaces count a character as a word.
func eachWord(text string, visit func(lowerCase string)) {
	start, afterLower := 0, false
	flush := func(end, next int) {
		if end > start {
			visit(strings.ToLower(text[start:end]))
		}
		start = next
	}
	for at, r := range text {
		lower := 'a' <= r && r <= 'z'
		switch {
		case lower || '0' <= r && r <= '9':
		case !unicode.IsLetter(r):
			_, size := utf8.DecodeRuneInString(text[at:])
			flush(at, at+size)
		case r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Katakana):
			flush(at, at)
			flush(at+utf8.RuneLen(r), at+utf8.RuneLen(r))
		case afterLower && unicode.IsUpper(r):
			flush(at, at)
		}
		afterLower = lower
	}
	flush(len(text), len(text))
}

// stem drops English endings, crudely: it need only treat "categories" as it treats "category".
func stem(word string) string {
	for _, ending := range [...]string{"ies", "ing", "ed", "es", "s", "e", "y"} {
		rest := len(word) - len(ending)
		if rest >= 3 && word[rest:] == ending && (ending != "s" || word[rest-1] != 's' && word[rest-1] != 'u') {
			word = word[:rest]
			break
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] && word[n-1] >= 'a' && word[n-1] <= 'z' {
		return word[:n-1]
	}
	return word
}

// Mentions reports whether text holds name as a whole identifier.
func Mentions(text, name string) bool {
	inName := func(r rune) bool { return r == '_' || r < 0x3000 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for at := 0; name != ""; at++ {
		next := strings.Index(text[at:], name)
		if next < 0 {
			break
		}
		at += next
		before, _ := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at+len(name):])
		if !inName(before) && !inName(after) {
			return true
		}
	}
	return false
}

// Identifiers is the set of names in code or prose, in lower case.
func Identifiers(text string) map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		names[name] = true
	}
	return names
}

// Count writes "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
