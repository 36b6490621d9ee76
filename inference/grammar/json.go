package grammar

import (
	"strconv"
	"strings"
)

const unbounded = -1

// maxDigits keeps numbers short, so that a model cannot write digits forever.
const maxDigits = 15

var (
	digit        = class("09")
	hexDigit     = class("09afAF")
	continuation = class("\x80\xbf")

	// character is one code point of a string: well-formed UTF-8, or an escape that is not a surrogate.
	character = choice(
		class(" !#[]\x7f"),
		sequence(literal(`\`), choice(
			class(`""\\//bbffnnrrtt`),
			sequence(literal("u"), class("09acefACEF"), hexDigit, hexDigit, hexDigit),
			sequence(literal("u"), class("ddDD"), class("07"), hexDigit, hexDigit))),
		sequence(class("\xc2\xdf"), continuation),
		sequence(choice(
			sequence(class("\xe0\xe0"), class("\xa0\xbf")),
			sequence(class("\xe1\xec\xee\xef"), continuation),
			sequence(class("\xed\xed"), class("\x80\x9f")),
			sequence(class("\xf0\xf0"), class("\x90\xbf"), continuation),
			sequence(class("\xf1\xf3"), continuation, continuation),
			sequence(class("\xf4\xf4"), class("\x80\x8f"), continuation),
		), continuation),
	)

	natural   = choice(literal("0"), sequence(class("19"), repeat(digit, 0, maxDigits-1)))
	fraction  = sequence(literal("."), repeat(digit, 1, maxDigits))
	anyNumber = sequence(optional(literal("-")), natural, optional(fraction))
	anyString = text(0, unbounded)
	boolean   = choice(literal("true"), literal("false"))
	anyValue  = func() *rule {
		value := &rule{}
		value.choice = []*rule{anyString, anyNumber, boolean, literal("null"), list("[", value, "]", 0, unbounded), mapOf(value)}
		return value
	}()
)

func text(least, most int) *rule {
	return sequence(literal(`"`), repeat(character, least, most), literal(`"`))
}

func list(open string, item *rule, end string, least, most int) *rule {
	if most == 0 {
		return literal(open + end)
	}
	items := sequence(item, repeat(sequence(literal(","), item), max(least-1, 0), max(most-1, unbounded)))
	if least == 0 {
		items = optional(items)
	}
	return sequence(literal(open), items, literal(end))
}

func mapOf(value *rule) *rule {
	return list("{", sequence(anyString, literal(":"), value), "}", 0, unbounded)
}

// integers admits the whole numbers from low to high.
func integers(low, high int64) *rule {
	var options []*rule
	if low < 0 {
		options = append(options, sequence(literal("-"), integers(max(-high, 1), -low)))
	}
	for from := max(low, 0); from <= high; {
		first := strconv.FormatInt(from, 10)
		nines, _ := strconv.ParseInt(strings.Repeat("9", len(first)), 10, 64) // at most maxDigits
		to := min(high, nines)
		options = append(options, digitsBetween(first, strconv.FormatInt(to, 10)))
		from = to + 1
	}
	return choice(options...)
}

// digitsBetween admits the numbers from low to high, which must have the same number of digits.
func digitsBetween(low, high string) *rule {
	rest := len(low) - 1
	switch {
	case low == high:
		return literal(low)
	case strings.Trim(low[1:], "0") == "" && strings.Trim(high[1:], "9") == "":
		return sequence(class(low[:1]+high[:1]), repeat(digit, rest, rest))
	case low[0] == high[0]:
		return sequence(literal(low[:1]), digitsBetween(low[1:], high[1:]))
	}
	zeros, nines := strings.Repeat("0", rest), strings.Repeat("9", rest)
	options := []*rule{digitsBetween(low, low[:1]+nines), digitsBetween(high[:1]+zeros, high)}
	if high[0]-low[0] > 1 {
		options = append(options, digitsBetween(string(low[0]+1)+zeros, string(high[0]-1)+nines))
	}
	return choice(options...)
}
