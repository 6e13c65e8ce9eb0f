package grammar

import (
	"slices"
	"strings"
)

// A rule gives every way in which it can go on from a state. None of them is preferred, so that a second reading is seen.
type rule func(state) []state

// state is a question read in part.
type state struct {
	words []string // those still to be read
	Reading
	doubt string // why a reader may take these words otherwise

	counted, totalled, weighed bool // "how many", "total", "how much"
	shown, listed, sized       bool // "show", "list" and "largest", which may be about a count's rows
	mustCompare, mustNarrow    bool
}

func (s state) skip(n int) state {
	s.words = s.words[n:]
	return s
}

// doubtIf keeps the first doubt. A doubtful state is carried on, since dropping it would let another reading win.
func (s *state) doubtIf(holds bool, doubt string) {
	if holds && s.doubt == "" {
		s.doubt = doubt
	}
}

// assumeIf notes a doubt that has a likeliest answer.
func (s *state) assumeIf(holds bool, assumed string) {
	if holds {
		s.Caveat = strings.TrimSpace(s.Caveat + " " + assumed)
	}
}

// anyOf reads one of the phrases, each of which is a key.
func anyOf(phrases []string) rule {
	split := make([][]string, len(phrases))
	for i, phrase := range phrases {
		split[i] = strings.Fields(phrase)
	}
	return func(s state) (next []state) {
		var lengths []int
		for _, phrase := range split {
			if n := len(phrase); n > 0 && n <= len(s.words) && slices.Equal(phrase, s.words[:n]) && !slices.Contains(lengths, n) {
				lengths, next = append(lengths, n), append(next, s.skip(n))
			}
		}
		return next
	}
}

// say reads one of several phrases, written with bars between them.
func say(phrases string) rule { return anyOf(strings.Split(phrases, "|")) }

func maybe(phrases string) rule { return optional(say(phrases)) }

func optional(rules ...rule) rule { return either(seq(), seq(rules...)) }

// maxStates bounds the work on a question whose words have very many meanings.
const maxStates = 200

func seq(rules ...rule) rule {
	return func(s state) []state {
		states := []state{s}
		for _, r := range rules {
			var next []state
			for _, from := range states {
				next = append(next, r(from)...)
			}
			if len(next) > maxStates {
				s.words, s.doubt = nil, twoReadings
				return []state{s}
			}
			states = next
		}
		return states
	}
}

func either(rules ...rule) rule {
	return func(s state) (next []state) {
		for _, r := range rules {
			next = append(next, r(s)...)
		}
		return next
	}
}

// upTo reads a rule from 0 to n times.
func upTo(n int, rules ...rule) rule {
	if n == 0 {
		return seq()
	}
	return optional(seq(rules...), upTo(n-1, rules...))
}

// do changes the state and reads nothing. States share their slices, so change one only through with.
func do(change func(*state)) rule {
	return func(s state) []state {
		change(&s)
		return []state{s}
	}
}

func with[T any](list []T, item T) []T { return append(slices.Clip(list), item) }

// word reads the next word, if take accepts it.
func word(take func(s *state, word string) bool) rule {
	return func(s state) []state {
		if len(s.words) == 0 || !take(&s, s.words[0]) {
			return nil
		}
		return []state{s.skip(1)}
	}
}
