// Package redact takes stored values out of text by keeping only words that are known to come from elsewhere.
package redact

import (
	_ "embed"
	"regexp"
	"strings"
	"unicode"

	"quern/planner/internal/words"
)

const (
	mask         = "…"
	maxErrorText = 2000
)

var (
	//go:embed error_words.txt
	errorText  string
	errorWords = words.Identifiers(errorText)
	// statistics are the column names that pandas, scipy and statsmodels choose themselves.
	statistics = words.Identifiers("value index count mean std min max sum median size proportion variable level_0 level_1")
)

// Vocabulary is the names that the model already knows.
type Vocabulary struct{ names map[string]bool }

// NewVocabulary collects the names in text.
func NewVocabulary(text string) Vocabulary { return Vocabulary{words.Identifiers(text)} }

// has never vouches for a number: that code holds a 1 somewhere does not make a stored 1 public.
func (v Vocabulary) has(word string) bool {
	return v.names[word] && strings.ContainsFunc(word, unicode.IsLetter)
}

// HasColumn reports whether a column's name is made only of known names.
func (v Vocabulary) HasColumn(name string) bool {
	parts := words.Identifiers(name)
	for part := range parts {
		if !v.has(part) && !statistics[part] {
			return false
		}
	}
	return len(parts) > 0
}

var (
	piece    = regexp.MustCompile(`\B'[^']*'|"[^"]*"|[^\s'"]+`)
	maskRuns = regexp.MustCompile(mask + `(\s*` + mask + `)+`)
)

// Message keeps an error's wording and the names that the model knows, and masks all else. Where the wording of errors
// is usual, outside quotes, that is kept too.
func (v Vocabulary) Message(message string) string {
	message = strings.ToValidUTF8(message[:min(len(message), maxErrorText)], "")
	message = piece.ReplaceAllStringFunc(message, func(text string) string {
		quoted := text[0] == '\'' || text[0] == '"'
		parts := words.Identifiers(text)
		for part := range parts {
			if !v.has(part) && (quoted || !errorWords[part]) {
				return mask
			}
		}
		if len(parts) == 0 || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsLetter(r) }) {
			return mask
		}
		return text
	})
	return maskRuns.ReplaceAllString(message, mask) + " (" + mask + " stands for what may be a stored value)"
}
