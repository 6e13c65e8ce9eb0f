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
	weight  float64
	telling bool // some word of it is more than filler
	rare    bool // and some word is long and stored in few values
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
				e.weight += alike * math.Log(2+float64(len(x.entries))/float64(len(stored.entries)))
				e.telling = true
				e.rare = e.rare || len(stored.entries) <= rareWord && len(stored.text) >= 4
			}
			found[id] = e
		}
	}
	return x.best(question, found)
}

// resembling maps the stored words that are like a word of the question to how alike they are.
func (x *index) resembling(question string) map[int32]float64 {
	similar := map[int32]float64{}
	compared := 0
	for _, asked := range distinctWords(question) {
		at, stored := x.byText[asked]
		if stored {
			similar[at] = 1
		}
		if stored || len(asked) < 4 || filler[asked] || hasDigit(asked) || compared == maxQuestionWords {
			continue
		}
		compared++
		letters, runes := letterSet(asked), []rune(asked)
		for at, other := range x.words {
			if bits.OnesCount32(letters^other.letters) > 4 || len(other.text) > 2*len(asked) || hasDigit(other.text) {
				continue
			}
			if alike := likeness(runes, []rune(other.text)); alike > similar[int32(at)] {
				similar[int32(at)] = alike
			}
		}
	}
	return similar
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
		mentioned := share == 1 || share >= 0.6 && e.letters >= 4 || share >= 0.2 && e.rare
		if !e.telling || stored.letters < 2 {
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

// filler holds the words that English questions are made of, whatever they ask.
var filler = func() map[string]bool {
	set := map[string]bool{}
	for text := range strings.FieldsSeq(`a about after all an and any are as at average be been before between by can count did do does each
		every first for from give had has have how i id in is it its last least less list many me more most much my name no not number of on
		or our over per s show since so sum than that the their them there these they this those to top total under us was we were what when
		where which who whose why with year month week day`) {
		set[text] = true
	}
	return set
}()
