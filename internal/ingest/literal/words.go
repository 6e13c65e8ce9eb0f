package literal

import "strings"

var (
	currencies = setOf("USD EUR GBP CHF JPY CNY INR CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN ZAR KRW SGD HKD RUB " +
		"US$ R$ A$ C$ CA$ AU$ NZ$ HK$ S$ kr kr. zł Kč Ft Fr. Rs Rs. руб. 円 元 원")
	measures = setOf("kg g mg t lb lbs oz km m cm mm mi ft l L ml kWh kW W h min s ms °C °F ℃ m² m³ km/h mph pcs")
	counted  = setOf("count units items pieces each days weeks hours hrs minutes seconds sec years months percent pct % ‰ euros dollars " +
		"cents thousands millions grams kilograms tonnes pounds metres meters litres liters inches feet miles degrees celsius " +
		"points bar mbar hpa kpa psi ppm ppb rpm bpm mmhg mwh gwh kcal deg degc stück stk tage jahre prozent")
	missing = setOf(`na n/a n.a. n.a nan null none nil nat <na> (null) \n - -- – — . .. ? ` +
		`#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc! #nv #wert!`)
	truths     = setOf("true wahr vrai verdadero")
	falsehoods = setOf("false falsch faux falso")
	yeses      = setOf("1 t y yes on ja oui")
	noes       = setOf("0 f n no off nein non")
)

// IsMissing reports whether text is a usual stand-in for a value that is not there, such as n/a or #DIV/0!.
func IsMissing(text string) bool {
	return text != "" && len(text) <= 7 && !isDigit(text[0]) && missing[strings.ToLower(text)]
}

// IsUnit reports whether text is a currency or a common measure.
func IsUnit(text string) bool {
	return measures[text] || currencies[text] || counted[strings.ToLower(text)]
}

// ParseBool reads true and false as spreadsheets write them.
func ParseBool(text string) (value, ok bool) {
	if len(text) < 4 || len(text) > 9 || isDigit(text[0]) {
		return false, false
	}
	word := strings.ToLower(text)
	return truths[word], truths[word] || falsehoods[word]
}

// ParseYesNo also reads yes, no, 1 and 0, for a column that is known to hold truth values.
func ParseYesNo(text string) (value, ok bool) {
	if word := strings.ToLower(text); yeses[word] || noes[word] {
		return yeses[word], true
	}
	return ParseBool(text)
}

// months maps English, German, French, Spanish, Italian, Portuguese and Dutch names to their numbers.
var months = func() map[string]int {
	numbers := map[string]int{}
	for i, names := range []string{
		"jan january januar janv janvier ene enero gen gennaio janeiro januari",
		"feb february februar févr février febrero febbraio fev fevereiro februari",
		"mar march mär märz mrz mars marzo março mrt maart",
		"apr april avr avril abr abril aprile",
		"may mai mayo mag maggio maio mei",
		"jun june juni juin junio giu giugno junho",
		"jul july juli juil juillet julio lug luglio julho",
		"aug august août ago agosto augustus",
		"sep sept september septembre septiembre set settembre setembro",
		"oct october okt oktober octobre octubre ott ottobre out outubro",
		"nov november novembre noviembre novembro",
		"dec december dez dezember déc décembre dic diciembre dicembre dezembro",
	} {
		for name := range strings.FieldsSeq(names) {
			numbers[name] = i + 1
		}
	}
	return numbers
}()

var weekdays = setOf("mon tue wed thu fri sat sun monday tuesday wednesday thursday friday saturday sunday")

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}
