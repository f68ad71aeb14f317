package dupgen

import (
	"math/rand/v2"
	"slices"
	"unicode"
)

// repeated returns the incident as it is reported again at the time now.
func (in incident) repeated(random *rand.Rand, now int64) report {
	r := in.report()
	for range random.IntN(3) {
		switch random.IntN(4) {
		case 0:
			r.changeField(random, now)
		case 1:
			r.mistype(random)
		case 2:
			r.abbreviate(random)
		case 3:
			r.reorder(random)
		}
	}
	return r
}

// changeField stamps the report anew, names another unit, or loses a field.
func (r *report) changeField(random *rand.Rand, now int64) {
	switch random.IntN(3) {
	case 0:
		r.words[timeField] = []string{stamp(now)}
	case 1:
		other := incident{language: r.language, unit: random.IntN(len(r.language.units))}
		r.words[unitField] = other.report().words[unitField]
	case 2:
		r.words[ticketField+random.IntN(messageField-ticketField)] = nil
	}
}

// mistype swaps, drops, doubles or replaces one character outside the time.
func (r *report) mistype(random *rand.Rand) {
	words := r.words[ticketField+random.IntN(fields-ticketField)]
	if len(words) == 0 {
		return
	}
	w := random.IntN(len(words))
	word := []rune(words[w])
	at := random.IntN(len(word))
	switch kind := random.IntN(4); {
	case kind == 0 && at > 0:
		word[at-1], word[at] = word[at], word[at-1]
	case kind == 1 && len(word) > 1:
		word = slices.Delete(word, at, at+1)
	case kind == 2:
		word = slices.Insert(word, at, word[at])
	case unicode.IsDigit(word[at]):
		word[at] = '0' + random.Int32N(10)
	default:
		word[at] = r.language.slips[random.IntN(len(r.language.slips))]
	}
	words[w] = string(word)
}

// abbreviate shortens the words of one field that have a short form.
func (r *report) abbreviate(random *rand.Rand) {
	words := r.words[siteField+random.IntN(fields-siteField)]
	for i, word := range words {
		if short, ok := r.language.short[word]; ok {
			words[i] = short
		}
	}
}

// reorder moves the first words of one field to its end.
func (r *report) reorder(random *rand.Rand) {
	field := siteField + random.IntN(fields-siteField)
	if words := r.words[field]; len(words) > 1 {
		cut := 1 + random.IntN(len(words)-1)
		r.words[field] = slices.Concat(words[cut:], words[:cut])
	}
}
