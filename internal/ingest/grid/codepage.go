package grid

import (
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// codePage is a legacy encoding, and what text in it usually looks like.
type codePage struct {
	name     string
	encoding encoding.Encoding
	// frequent are the usual letters of a one-byte encoding.
	frequent string
	// common is the range of first bytes of the everyday characters of a two-byte encoding.
	common [2]byte
	// prior favours the encodings that are met more often.
	prior float64
}

const (
	western  = "äöüßéèêàâçáíóúñãõôåøæ"
	cyrillic = "оеаинтсрвлкмдпуя"
)

var codePages = []codePage{
	{name: "windows-1252", encoding: charmap.Windows1252, frequent: western, prior: 1.1},
	{name: "windows-1250", encoding: charmap.Windows1250, frequent: "áéíóúýäöüčěřšžůąćęłńśżźőűăşţ", prior: 1},
	{name: "windows-1254", encoding: charmap.Windows1254, frequent: "çğıiöşü", prior: 0.99}, // İ folds to i.
	{name: "macintosh", encoding: charmap.Macintosh, frequent: western, prior: 0.95},
	{name: "ibm850", encoding: charmap.CodePage850, frequent: western, prior: 0.9},
	{name: "windows-1251", encoding: charmap.Windows1251, frequent: cyrillic, prior: 1.1},
	{name: "koi8-r", encoding: charmap.KOI8R, frequent: cyrillic, prior: 1},
	{name: "ibm866", encoding: charmap.CodePage866, frequent: cyrillic, prior: 1},
	{name: "windows-1253", encoding: charmap.Windows1253, frequent: "αοιετσνηυρπκμλςάέίόή", prior: 1},
	{name: "windows-1255", encoding: charmap.Windows1255, frequent: "יוהלארתבמשנם", prior: 1},
	{name: "windows-1256", encoding: charmap.Windows1256, frequent: "اليمونرتبةعد", prior: 1},
	{name: "shift_jis", encoding: japanese.ShiftJIS, common: [2]byte{0x81, 0x98}, prior: 1.15},
	{name: "euc-kr", encoding: korean.EUCKR, common: [2]byte{0xb0, 0xc8}, prior: 1.16},
	{name: "gb18030", encoding: simplifiedchinese.GB18030, common: [2]byte{0xb0, 0xd7}, prior: 1.15},
	{name: "big5", encoding: traditionalchinese.Big5, common: [2]byte{0xa4, 0xc6}, prior: 1.13},
	{name: "euc-jp", encoding: japanese.EUCJP, common: [2]byte{0xa4, 0xcf}, prior: 1.14},
}

// guessCodePage picks the encoding under which the sample looks most like words.
// Detectors that count letter triples need paragraphs; a table often has three accented names.
func guessCodePage(sample []byte) codePage {
	best, bestScore := codePages[0], 0.0
	for _, page := range codePages {
		decoded, _ := page.encoding.NewDecoder().Bytes(sample)
		text, score := []rune("  "+string(decoded)+" "), 0.0
		for i := 2; i < len(text)-1; i++ {
			if text[i] > unicode.MaxASCII {
				score += page.plausibility(text[i-2], text[i-1], text[i], text[i+1])
			}
		}
		if score *= page.prior; score > bestScore {
			best, bestScore = page, score
		}
	}
	return best
}

// plausibility scores one character in its context, at most 1 for each byte that it took.
func (p codePage) plausibility(earlier, before, r, after rune) float64 {
	latinBeside := isASCIILetter(before) || isASCIILetter(after)
	switch {
	case r == unicode.ReplacementChar || !unicode.IsGraphic(r):
		return -5
	case p.frequent == "":
		return p.ideographPlausibility(r, latinBeside)
	case !unicode.IsLetter(r) || r == 'µ' || r == 'º' || r == 'ª':
		inWord := unicode.IsLetter(before) && unicode.IsLetter(after) && !strings.ContainsRune("’–\u00a0", r)
		if inWord || !strings.ContainsRune("€£¥©®™°§±²³½×µºª«»‘’“”„–—…•№\u00a0", r) {
			return -1
		}
		return 0.9
	case unicode.IsUpper(r) && unicode.IsLower(before):
		return -1
	case unicode.Is(unicode.Latin, r) && !latinBeside:
		if earlier > unicode.MaxASCII || before > unicode.MaxASCII || after > unicode.MaxASCII {
			return 0
		}
		return 0.5
	case !unicode.Is(unicode.Latin, r) && (latinBeside || !unicode.IsLetter(before) && !unicode.IsLetter(after)):
		return -1
	case unicode.IsUpper(r) && unicode.IsUpper(before), !strings.ContainsRune(p.frequent, unicode.ToLower(r)):
		return 0.6
	default:
		return 1
	}
}

func (p codePage) ideographPlausibility(r rune, latinBeside bool) float64 {
	encoded, _ := p.encoding.NewEncoder().String(string(r))
	switch {
	case len(encoded) != 2:
		return 0
	case latinBeside:
		return 0.3
	case unicode.In(r, unicode.Hiragana, unicode.Katakana) && p.name != "shift_jis" && p.name != "euc-jp":
		return 0.5
	case encoded[0] >= p.common[0] && encoded[0] <= p.common[1] && (encoded[1] > 0xa0 || p.common[0] < 0xb0):
		return 2
	default:
		return 0.7
	}
}

func isASCIILetter(r rune) bool { return r|0x20 >= 'a' && r|0x20 <= 'z' }
