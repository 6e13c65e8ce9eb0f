package metrics

import (
	"regexp"
	"strings"

	"quern/internal/domain"
)

// What English names in snake case say of tables and columns. They only shape proposals, which an admin reviews.
var (
	bookkeeping  = anyWord("migrations?|alembic|flyway|databasechangelog|spatial_ref_sys|geometry_columns|geography_columns")
	people       = anyWord("customer|client|user|employee|staff|person|people|member|patient|student|contact|account")
	personalName = anyWord("e?mail|phone|mobile|fax|address|street|zip|postal|postcode|ip|ssn|iban|card_?number|password|secret|token|hash|salt|" +
		"(first|last|full|sur|user|customer|client|contact|employee|patient)_?name")
	notAFigure = anyWord("id|key|code|no|number|line|position|rank|version|status|type|zip|postcode|phone|year|quarter|month|week|day|date|hour|" +
		"lat|latitude|lon|lng|longitude")
	noSum = anyWord("price|unit_cost|rate|ratio|rating|score|percent|percentage|pct|share|avg|average|mean|age|temperature|" +
		"balance|duration|length|days|minutes|seconds|milliseconds")
	sideDate = regexp.MustCompile(`birth|(^|_)(dob|updated?|modified|deleted|expir[a-z]+|last|loaded|synced)(_|$)`)

	quantityName = regexp.MustCompile(`^(quantity|qty|units)$`)
	priceName    = regexp.MustCompile(`^(unit_)?price$`)
	labelName    = regexp.MustCompile(`^(name|label)$`)
	vagueName    = regexp.MustCompile(`^(total|amount|value|count|sum|n|type|kind|status|title|reason|day|week|month|(fiscal_)?(quarter|year))$`)
	keyName      = regexp.MustCompile(`^(.+)_(id|key|code)$`)
	tablePrefix  = regexp.MustCompile(`^(dim|fct|fact|tbl)_`)
)

func anyWord(words string) *regexp.Regexp { return regexp.MustCompile(`(^|_)(` + words + `)(_|$)`) }

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// snakeCase makes UnitPrice and "Unit price (€)" unit_price.
func snakeCase(name string) string {
	words := strings.FieldsFunc(domain.Identifier(wordStart.ReplaceAllString(name, "${1}_$2")), func(r rune) bool { return r == '_' })
	return domain.Identifier(strings.ToLower(strings.Join(words, "_")))
}

var (
	hissingPlural = regexp.MustCompile(`(ss|x|ch|sh|tus)es$`)
	hissingEnd    = regexp.MustCompile(`(s|x|ch|sh)$`)
	singularInS   = regexp.MustCompile(`(ss|us|is)$`)
	consonantY    = regexp.MustCompile(`[^aeiou]y$`)
)

func singular(noun string) string {
	switch {
	case strings.HasSuffix(noun, "ies"):
		return strings.TrimSuffix(noun, "ies") + "y"
	case hissingPlural.MatchString(noun):
		return strings.TrimSuffix(noun, "es")
	case singularInS.MatchString(noun):
		return noun
	}
	return strings.TrimSuffix(noun, "s")
}

func plural(noun string) string {
	switch {
	case consonantY.MatchString(noun):
		return strings.TrimSuffix(noun, "y") + "ies"
	case hissingEnd.MatchString(noun):
		return noun + "es"
	}
	return noun + "s"
}
