package table

import (
	"slices"
	"strings"
	"unicode"
)

// What the words of a column's name suggest.
const (
	idWords   = "id uid pid uuid guid rowid userid customerid"
	idEndings = "nummer 号 號 号码 编码 代码"
	// These name codes of several digits, and things that are counted.
	codeWords   = shortCodeWords + " phone ssn isbn ean"
	codeEndings = "条码 邮编 电话 手机 身份证"
	// These codes may have only three digits, as when a spreadsheet drops their leading zeros.
	shortCodeWords = "zip zipcode postcode plz fips sku"
	// Some measurements end in one of these too.
	serialWords = "index idx row rownum rownames no nr num number key serial code"
	entityWords = "account case client customer employee invoice item member obs order patient postal product record " +
		"respondent sample store student subject ticket transaction user"
	quantityWords = "x y z age year amount angle depth distance dose height income length mass price score size speed " +
		"temp temperature value weight width"
	// Quantities that are often as large as a spreadsheet's dates.
	largeWords = "balance budget cost bytes count earnings elapsed freq frequency hz km miles ms pay population profit revenue salary sales sec seconds spend total wage"
	// Quantities that are often as large as Unix times.
	hugeWords = "assets cap capital counter cycles debt duration exports gdp imports income latency mem memory pop shares size turnover usage used views volume"
	// Events, which a column of their times may be named for.
	eventWords = "begin born end event expires expiry first last login moment seen sent stamp start stop"
)

// name is the lower-case words of a heading.
type name []string

// nameOf splits a heading such as "customerID" or "order_no".
func nameOf(heading string) name {
	var spaced strings.Builder
	previous := ' '
	for _, r := range heading {
		if unicode.IsUpper(r) && unicode.IsLower(previous) || (r > unicode.MaxLatin1) != (previous > unicode.MaxLatin1) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// has reports whether any word of n is among words, which spaces divide.
func (n name) has(words string) bool {
	for word := range strings.SplitSeq(words, " ") {
		if slices.Contains(n, word) {
			return true
		}
	}
	return false
}

func (n name) endsIn(words string) bool { return len(n) > 0 && n[len(n)-1:].has(words) }

// suggestsEvent reports whether n has the word for an event, or ends in a past participle such as "logged".
func (n name) suggestsEvent() bool {
	return n.has(eventWords) || len(n) > 0 && strings.HasSuffix(n[len(n)-1], "ed")
}

// isGeneric reports whether n says nothing of its column, as "t" and "column 3" do.
func (n name) isGeneric() bool {
	return len(n) == 0 || len(n) == 1 && (len(n[0]) == 1 || n.has("col column field var"))
}

// head returns the words that say what a column holds: "calls" in "calls by phone".
func (n name) head() name {
	if at := slices.IndexFunc(n, func(word string) bool { return name{word}.has("by per since until to") }); at > 0 {
		return n[:at]
	}
	return n
}

// namesCode reports whether a heading may be that of a code such as a telephone number.
func namesCode(heading string) bool {
	n := nameOf(heading).head()
	return n.endsIn(codeWords) || len(n) > 0 && endsInAny(n[len(n)-1], codeEndings)
}

// namesID reports whether only an identifier would have this heading.
func namesID(heading string) bool {
	n := nameOf(heading).head()
	if len(n) == 0 {
		return heading == "#" || heading == "№"
	}
	last := n[len(n)-1]
	return n[0] == "id" && !n.endsIn(quantityWords+" "+largeWords) || n.endsIn(idWords) || n.endsIn("no nr number code key") && n[:len(n)-1].endsIn(entityWords) ||
		strings.HasPrefix(heading, "Unnamed: 0") || endsInAny(last, idEndings) && !strings.HasSuffix(last, "信号") // a signal
}

// endsInAny is for languages that join their words.
func endsInAny(word, endings string) bool {
	for ending := range strings.SplitSeq(endings, " ") {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}

// namesClass reports whether a heading is one that people give to known classes.
// A "sales target" or a "species count" is none.
func namesClass(heading string) bool {
	n := nameOf(heading).head()
	return n.endsIn("class label cluster 类别 标签") || len(n) == 1 && n.has("target category group species outcome")
}

// namesDate reports whether a heading is one that people give to dates. Neither
// "sales per day" nor "year to date" is.
func namesDate(heading string) bool {
	n := nameOf(heading)
	if len(n.head()) < len(n) {
		return false
	}
	return len(n) == 1 && n.has("when day week month period dt dob born birthday start end due since until created updated modified") ||
		n.has("date dates") || len(n) > 1 && n.endsIn("at on") ||
		n.has("fecha дата") || len(n) > 0 && endsInAny(n[len(n)-1], "datum 日期 日付 날짜")
}
