package ingest

import (
	"regexp"
	"slices"
	"strings"
)

// topic is what a column's name says of its values. It only ever settles what the values leave open.
type topic uint8

const (
	unknownTopic topic = iota
	amounts            // price, weight
	numbering          // version, section: 2.0 is not 2
	keys               // id, code
	contacts           // phone, account: digits in groups, unless they are sales by phone
	choices            // options, tags: perhaps several in a cell
	dates
	things // name, city
)

var topicsByWord = func() map[string]topic {
	topics := map[string]topic{}
	for topic, words := range map[topic]string{
		amounts: "amount amt price cost total sum revenue sale salary wage pay income profit margin balance budget spend fee tax " +
			"discount value rate ratio share percent pct score rating weight mass height length width size distance area volume " +
			"qty quantity count unit hour population view visit net gross avg average mean lat latitude lon lng longitude " +
			"temp temperature usd eur gbp chf kg km betrag preis kosten umsatz summe menge gewicht wert gehalt anzahl " +
			"montant prix poids importe precio valor prezzo importo bedrag prijs",
		numbering: "version ver release firmware revision section subsection clause chapter paragraph outline wbs verse " +
			"abschnitt kapitel ziffer versión versione versão sección chapitre",
		keys:     "id code nr sku ean isbn zip postcode plz icd nummer",
		contacts: "ip address phone telephone tel mobile fax account ref reference telefon téléphone teléfono",
		choices:  "option choice answer selected ticked tag ids codes",
		dates: "date datum day time timestamp at on when due start end since until from deadline expiry birth birthday dob " +
			"sent sold born period month week fecha geburtstag",
		things: "name title label city town country region customer product item category type status description",
	} {
		for word := range strings.FieldsSeq(words) {
			topics[word] = topic
		}
	}
	return topics
}()

// nameWord splits at punctuation, digits and the humps of appVersion.
var nameWord = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\pL+`)

func topicOfWord(word string) topic {
	word = strings.ToLower(word)
	if known, ok := topicsByWord[word]; ok {
		return known
	}
	return topicsByWord[strings.TrimSuffix(word, "s")]
}

// topicOf goes by a name's last word, as section_length is no section; but price_per_section is a price.
func topicOf(name string) topic {
	words := nameWord.FindAllString(name, -1)
	if len(words) == 0 {
		return unknownTopic
	}
	last := strings.ToLower(words[len(words)-1])
	mentions := func(wanted topic) bool {
		return slices.ContainsFunc(words, func(word string) bool { return topicOfWord(word) == wanted })
	}
	topic := topicOfWord(last)
	isKey := topic == keys || len(words) > 1 && (last == "number" || last == "no")
	switch {
	case isKey && mentions(numbering):
		return numbering
	case isKey:
		return keys
	case topic == dates && len(words) == 1, last == "date", last == "at", last == "on":
		return dates
	case mentions(amounts), slices.Contains(words, "per"):
		return amounts
	case topic == numbering && strings.HasSuffix(last, "s"):
		return unknownTopic // "sections" is a count
	case topic != unknownTopic:
		return topic
	case mentions(choices):
		return choices
	case mentions(dates), len(last) > 4 && strings.HasSuffix(last, "ed") && !strings.HasSuffix(last, "eed"), strings.HasSuffix(last, "datum"):
		return dates // placed, shipped
	default:
		return unknownTopic
	}
}

// identifies reports whether the topic's values name things, so that their spelling matters.
func (t topic) identifies() bool { return t == numbering || t == keys }
