package values

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
)

// Match is a stored value that a question seems to mention. Table is the table's SQLName.
type Match struct {
	Table  string `json:"table"`
	Column string `json:"column"`
	Value  string `json:"value"`
}

const (
	maxIndexBytes    = 48 << 20
	maxMatches       = 20
	matchesPerColumn = 5
	maxQuestionWords = 60
	// A word in more values than this cannot single one out.
	rareWord = 10
)

type columnName struct{ table, column string }

type entry struct {
	column  *columnName
	value   string
	letters int // in its distinct words
}

type word struct {
	text    string
	letters uint32 // a set, to rule out most words before comparing them
	entries []int32
}

// index finds values by their words. Its zero value is empty.
type index struct {
	mu      sync.RWMutex
	entries []entry
	words   []word
	byText  map[string]int32
	bytes   int
	// schemaWords are those of the names of tables and columns, without a final s.
	schemaWords map[string]bool
}

func (x *index) full() bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.bytes > maxIndexBytes
}

// add takes what there is room for. Values with digits get only half the room: most are codes and ids, which come
// in great numbers and are typed exactly, and they must not crowd out names.
func (x *index) add(name columnName, values []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.byText == nil {
		x.byText = map[string]int32{}
	}
	for _, value := range values {
		if x.bytes > maxIndexBytes || x.bytes > maxIndexBytes/2 && hasDigit(value) {
			continue
		}
		added := entry{column: &name, value: strings.Clone(value)}
		for _, text := range distinctWords(added.value) {
			at, known := x.byText[text]
			if !known {
				at = int32(len(x.words))
				x.byText[text], x.words = at, append(x.words, word{text: text, letters: letterSet(text)})
				x.bytes += 100 + len(text)
			}
			x.words[at].entries = append(x.words[at].entries, int32(len(x.entries)))
			added.letters += len(text)
		}
		x.entries = append(x.entries, added)
		x.bytes += 48 + len(value)
	}
}

// addName notes the words of a table's or column's name.
func (x *index) addName(name string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.schemaWords == nil {
		x.schemaWords = map[string]bool{}
	}
	for _, text := range words(name) {
		x.schemaWords[strings.TrimSuffix(text, "s")] = true
	}
}

func distinctWords(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(words(text))))
}

func letterSet(text string) (set uint32) {
	for _, r := range text {
		set |= 1 << (r % 32)
	}
	return set
}

// evidence is what a question's words say for one value.
type evidence struct {
	letters int
	words   int // that are more than filler
	weight  float64
	firm    bool // some word is neither ordinary nor a doubtful guess
	exact   bool // some word is more than filler, and no doubtful guess
	rare    bool // some firm word is long and stored in few values
}

// resemblance is how a stored word came to be matched.
type resemblance struct {
	likeness float64
	ordinary bool // the question's word says what to do, or names a table or column
	doubtful bool // it is a letter away from a short word, as Salem is from sales
}

func (x *index) match(question string) []Match {
	x.mu.RLock()
	defer x.mu.RUnlock()
	found := map[int32]evidence{}
	for at, alike := range x.resembling(question) {
		stored := x.words[at]
		for _, id := range stored.entries {
			e := found[id]
			e.letters += len(stored.text)
			if !filler[stored.text] {
				firm := !alike.ordinary && !alike.doubtful
				e.words++
				e.weight += alike.likeness * math.Log(2+float64(len(x.entries))/float64(len(stored.entries)))
				e.firm, e.exact = e.firm || firm, e.exact || !alike.doubtful
				e.rare = e.rare || firm && len(stored.entries) <= rareWord && len(stored.text) >= 4
			}
			found[id] = e
		}
	}
	return x.best(question, found)
}

// resembling finds the stored words that are like a word of the question.
func (x *index) resembling(question string) map[int32]resemblance {
	similar := map[int32]resemblance{}
	compared := 0
	for _, asked := range distinctWords(question) {
		plain := isOrdinary(asked) || x.schemaWords[strings.TrimSuffix(asked, "s")]
		at, stored := x.byText[asked]
		if stored {
			similar[at] = resemblance{likeness: 1, ordinary: plain}
		}
		if stored || len(asked) < 4 || filler[asked] || hasDigit(asked) || compared == maxQuestionWords {
			continue
		}
		compared++
		letters, runes := letterSet(asked), []rune(asked)
		for at, other := range x.words {
			if other.text[0] != asked[0] || bits.OnesCount32(letters^other.letters) > 4 || len(other.text) > 2*len(asked) || hasDigit(other.text) {
				continue
			}
			alike := resemblance{likeness: 0.85, ordinary: plain}
			if !inflected(asked, other.text) {
				if plain || strings.HasPrefix(other.text, asked) || strings.HasPrefix(asked, other.text) {
					continue // a longer word is another word, as tablet is to table
				}
				alike = resemblance{likeness: misspelt(runes, []rune(other.text)), doubtful: len(runes) < 6}
			}
			if alike.likeness > similar[int32(at)].likeness {
				similar[int32(at)] = alike
			}
		}
	}
	return similar
}

// namesIt reports whether a question, past its first word, has a capitalised word that is a misspelling of value.
func namesIt(spelled []string, value string) bool {
	return len(spelled) > 1 && slices.ContainsFunc(spelled[1:], func(word string) bool {
		return word != strings.ToLower(word) && misspelt([]rune(strings.Join(words(word), "")), []rune(strings.Join(words(value), ""))) > 0
	})
}

func (x *index) best(question string, found map[int32]evidence) []Match {
	type scored struct {
		entry
		score float64
		whole bool // the question has all of its words
	}
	var candidates []scored
	spelled := strings.FieldsFunc(question, separates)
	for id, e := range found {
		stored := x.entries[id]
		share := float64(e.letters) / float64(stored.letters)
		mentioned := share == 1 && (e.exact || namesIt(spelled, stored.value)) ||
			share >= 0.6 && e.letters >= 4 && (e.firm || e.words > 1) || share >= 0.2 && e.rare
		if e.words == 0 || stored.letters < 2 {
			// A code such as IN, US or B counts only when the question spells it so, after its first word.
			mentioned = len(spelled) > 1 && stored.value != strings.ToLower(stored.value) && slices.Contains(spelled[1:], stored.value)
		}
		if mentioned {
			candidates = append(candidates, scored{stored, (1 + e.weight) * share, share == 1})
		}
	}
	slices.SortFunc(candidates, func(a, b scored) int {
		return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.column.table, b.column.table),
			cmp.Compare(a.column.column, b.column.column), cmp.Compare(a.value, b.value))
	})
	var matches []Match
	taken := map[columnName]int{}
	for _, c := range candidates {
		if taken[*c.column]++; (c.whole || taken[*c.column] <= matchesPerColumn) && len(matches) < maxMatches {
			matches = append(matches, Match{c.column.table, c.column.column, c.value})
		}
	}
	return matches
}
