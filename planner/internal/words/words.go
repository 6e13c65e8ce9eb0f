// Package words compares a question with names and other questions, word by word.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTerms = 64

// Terms are a text's distinct stems, without the commonest words. Each has one bit of a Set.
type Terms map[string]Set

// Set is some of the Terms.
type Set uint64

var common = strings.Fields(`a an the of in on at by for to from with and or is are was were be been do doe did ha have had
	what which who whom whose when where how why many much me my our we you i it this that these those there per each all any
	show list give tell find get please than a s`)

// Of takes the first 64 terms of text.
func Of(text string) Terms {
	terms := Terms{}
	eachStem(text, func(stem []byte) {
		if terms[string(stem)] == 0 && len(terms) < maxTerms && !isCommon(string(stem)) {
			terms[string(stem)] = 1 << len(terms)
		}
	})
	return terms
}

var commonStems = func() (stems []string) {
	eachStem(strings.Join(common, " "), func(stem []byte) { stems = append(stems, string(stem)) })
	return stems
}()

func isCommon(stem string) bool { return slices.Contains(commonStems, stem) }

// In finds the terms that text has. It does not allocate, as it runs on every column of a catalog.
func (t Terms) In(text string) Set {
	var found Set
	eachStem(text, func(stem []byte) { found |= t[string(stem)] })
	return found
}

// Similarity is the share of terms that two texts have in common, from 0 to 1.
func (t Terms) Similarity(other Terms) float64 {
	shared := 0
	for term := range other {
		if t[term] != 0 {
			shared++
		}
	}
	return 2 * float64(shared) / float64(max(len(t)+len(other), 1))
}

// eachStem splits at punctuation, underscores and camelCase. Scripts without spaces count a character as a word.
func eachStem(text string, visit func([]byte)) {
	var buffer [64]byte
	word, afterLower := buffer[:0], false
	for _, r := range text {
		lower := 'a' <= r && r <= 'z'
		if lower || '0' <= r && r <= '9' {
			word, afterLower = append(word, byte(r)), lower
			continue
		}
		letter, alone := unicode.IsLetter(r), r >= 0x3000 && unicode.In(r, unicode.Han, unicode.Katakana)
		if len(word) > 0 && (!letter || alone || afterLower && unicode.IsUpper(r)) {
			visit(stem(word))
			word = word[:0]
		}
		if alone {
			visit(utf8.AppendRune(word, r))
		} else if letter {
			word = utf8.AppendRune(word, unicode.ToLower(r))
		}
		afterLower = unicode.IsLower(r)
	}
	if len(word) > 0 {
		visit(stem(word))
	}
}

// stem drops English endings, crudely: it need only treat "categories" as it treats "category".
func stem(word []byte) []byte {
	for _, ending := range [...]string{"ies", "ing", "ed", "es", "s", "e", "y"} {
		rest := len(word) - len(ending)
		if rest >= 3 && string(word[rest:]) == ending && (ending != "s" || word[rest-1] != 's' && word[rest-1] != 'u') {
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
