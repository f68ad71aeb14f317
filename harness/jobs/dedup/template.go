package dedup

import (
	"math/big"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// messageWord is a word in the text after a time stamp.
type messageWord struct {
	text string
	// isLabel says that a number follows it. isPunctuated says that the punctuation of a
	// sentence or of a key=value pair does.
	isLabel, isPunctuated bool
	// isName says that it is capitalised, and is neither a key nor the start of a sentence.
	isName bool
}

// milliseconds is the unit in which programs, unlike most instruments, report.
const milliseconds = "ms"

var (
	leadingStamp = compileLazily(`^(?:.{0,40}?\d:[0-5]\d:[0-5]\d(?:[.,:]\d+)?(?: ?[AP]M)?(?: ?[+-]\d\d:?\d\d|Z| [A-Z]{2,3}T| UTC)?|\[?1\d{9}[\d.]*)`)
	cellEnd      = compileLazily(`^["']? *[,;|\t]`)
	// messageToken matches an address, a path or an identifier; or a word, as its group.
	messageToken = compileLazily(`[^\s=]*(?:[@/\\]|\w\.[a-z])\S*|[a-zA-Z]*\d[\da-zA-Z]*|([\pL\pM]+)`)
)

// cutMessages returns each line's text after a leading time stamp, or "" if there is none or the stamp is a table's cell.
func cutMessages(lines []string) []string {
	messages := make([]string, len(lines))
	for i, line := range lines {
		stamp := leadingStamp().FindString(line)
		if stamp != "" && line[0] != '{' && !cellEnd().MatchString(line[len(stamp):]) {
			messages[i] = line[len(stamp):]
		}
	}
	return messages
}

// splitMessage returns the first words of a message, without those in addresses, paths and identifiers.
func splitMessage(message string) (words []messageWord) {
	const maxTokens = 40
	for _, match := range messageToken().FindAllStringSubmatchIndex(message, maxTokens) {
		if match[3]-match[2] < 2 {
			continue
		}
		text, rest := message[match[2]:match[3]], message[match[3]:]
		if len(text) == 2 && text != milliseconds && match[2] > 1 && message[match[2]-2]-'0' <= 9 {
			continue // the unit of a measurement
		}
		value := strings.TrimLeft(rest, " :=-")
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, " "))
		word := messageWord{text: text, isLabel: value != "" && value[0]-'0' <= 9}
		word.isPunctuated = !word.isLabel && strings.ContainsRune(",.:;=!([{'\"、。，：", next)
		word.isName = isCapitalised(text) && !strings.ContainsRune(":=_", next) && (len(words) > 0 || unicode.IsUpper(next))
		words = append(words, word)
	}
	return words
}

// findTemplatedMessages reports for each of the lines whether its message has running text that recurs in
// others. A program prints the words of one format string together; the cells of a table
// vary independently. So the fixed text is the words that occur wherever one of them does.
func findTemplatedMessages(lines, messages []string) []bool {
	const minWordCount, maxTemplateCount = 3, 50
	words, occurrences := make([][]messageWord, len(messages)), map[string]*big.Int{}
	lineCounts := map[string]int{}
	for i, message := range messages {
		words[i] = splitMessage(message)
		lineIndex := slices.Index(lines, lines[i]) // a copy of a line is no recurrence
		for _, word := range words[i] {
			if occurrences[word.text] == nil {
				occurrences[word.text] = new(big.Int)
			}
			if set := occurrences[word.text]; set.Bit(lineIndex) == 0 {
				set.SetBit(set, lineIndex, 1)
				lineCounts[word.text]++
			}
		}
	}
	distinctCount := len(slices.Compact(slices.Sorted(slices.Values(lines))))
	minLineCount := min(max(2, distinctCount/2), 3+distinctCount/maxTemplateCount)
	isTemplated, difference := make([]bool, len(messages)), new(big.Int)
	for i := range messages {
		for _, anchor := range words[i] {
			if isTemplated[i] || lineCounts[anchor.text] < minLineCount {
				continue
			}
			var fixed []messageWord
			for _, word := range words[i] {
				if difference.AndNot(occurrences[anchor.text], occurrences[word.text]).Sign() == 0 {
					fixed = append(fixed, word)
				}
			}
			isTemplated[i] = countRunningWords(fixed) >= minWordCount
		}
	}
	return isTemplated
}

// countRunningWords estimates the length of the running text in words. Data has names and
// the labels of numbers too, so names do not count, and all labels count as one word at most.
// Punctuation adds one, and so does each word that is known to describe a program's activity.
func countRunningWords(words []messageWord) (count int) {
	var labelCount, punctuationCount, activityCount, uninflectedCount int
	isSentence := false
	for _, word := range words {
		var known lineFeatures
		switch {
		case word.isName:
			continue
		case strings.ContainsFunc(word.text, isUnspacedLetter):
			if wordCount := known.addUnspacedWords(word.text); strings.ContainsFunc(word.text, isHiragana) {
				count += wordCount
			} else { // text with no inflection may be a name or an address
				uninflectedCount = min(uninflectedCount+wordCount, 2)
			}
		case word.isLabel:
			labelCount = 1
			first, _ := utf8.DecodeRuneInString(word.text)
			isSentence = isSentence || !unicode.IsLower(first)
		default:
			count++
		}
		if word.isPunctuated {
			punctuationCount = 1
		}
		if known.eventCount > 0 || word.text == milliseconds || eventWords[word.text] || subjectWords[strings.TrimSuffix(word.text, "s")] {
			activityCount++
		}
	}
	if !isSentence && punctuationCount+activityCount == 0 {
		labelCount = 0
	}
	return count + labelCount + punctuationCount + activityCount + uninflectedCount
}

func isHiragana(c rune) bool { return unicode.Is(unicode.Hiragana, c) }
