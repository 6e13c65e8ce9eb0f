package values

import "strings"

func setOf(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// filler holds the words that English questions are made of, whatever they ask. Alone they match no value.
var filler = setOf(`a about after all an and any are as at average be been before between by can count did do does each
	every first for from give had has have how i id in is it its last least less list many me more most much my name no not number of on
	or our over per s show since so sum than that the their them there these they this those to top total under us was we were what when
	where which who whose why with year month week day`)

// ordinary holds words that say what to do with data, not which rows. One can be a whole value, as Table is in a
// furniture shop, but it is no misspelling of a value and no part of one.
var ordinary = setOf(`above across again against along also amount among analyse analysis analyze annual another answer around ascending
	bar based being below best better biggest both bottom bought break breakdown bring calculate change chart check column combined come
	common compare compared comparison compute contain correlation cost could create cumulative current daily data date decline decrease
	descending describe detail difference different display distinct distribution down draw drop during earliest end ever exclude
	excluding explain far fewer fewest figure find fit following forecast frequent full get going good graph greater greatest group grouped
	grow growing growth half happen help here high higher highest histogram hour identify include including increase into just keep kind
	know large larger largest latest length level like line little long longer longest look low lower lowest made make max maximum mean
	median min minimum minute model monthly need never new next now often old oldest once one only order ordered other out overall past
	people percent percentage percentile period pie place please plot point popular previous price profit proportion quarter quarterly
	range rank ranked ranking rate ratio recent record regression relationship report result return revenue right round row run running
	sale same scatter score second see select sell selling series set share short shortest should side significant size small smaller
	smallest sold some sort sorted spend spent split start still such summarise summarize summary table take tell ten test then thing
	three through time today together trend two type unique until use used using value versus very want way weekly well whether while whole
	will within without work worst would yearly yesterday`)

func isOrdinary(word string) bool { return ordinary[word] || ordinary[strings.TrimSuffix(word, "s")] }
