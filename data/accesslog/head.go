package accesslog

import (
	"cmp"
	"net/netip"
	"strings"

	"github.com/quarry/quarry/algos/traffic"
)

// parseAnyHead sets the client and the site from the columns before the time, and
// returns what follows the "[" of the time.
func (p *Parser) parseAnyHead(line string, r *traffic.Request) (rest string, ok bool) {
	end := strings.Index(line, `] "`)
	start := strings.LastIndexByte(line[:max(end, 0)], '[')
	if start < 0 {
		return "", false
	}
	var storage [5]string
	columns := storage[:0]
	for head := line[:start]; head != "" && len(columns) < len(storage); {
		var column string
		column, head = cutList(head)
		columns = append(columns, column)
	}
	if len(columns) < 2 || isWrapperWord(columns[0]) || isWrapperWord(columns[1]) {
		return "", false
	}
	if p.observe != nil && len(columns) >= 4 && columns[2] == "-" {
		p.observe(columns[0], columns[1])
	}
	r.Site, r.Client = p.assignColumns(columns)
	r.Client = firstAddress(r.Client)
	return line[start+1:], isAddress(r.Client)
}

// isWrapperWord reports whether word is, or starts with, part of a prefix that
// [Parser.unwrap] removes.
func isWrapperWord(word string) bool {
	if isPlainName(word) && !strings.Contains(word, "-") {
		return false
	}
	isTag := strings.HasSuffix(word, ":") && word != "unix:" && !isIP(word)
	isPriority := len(word) > 1 && word[0] == '<' && isDigit(word[1])
	return isTag || isPriority || word == "|" || strings.HasPrefix(word, "[pod/") ||
		strings.Contains(word, "\x1b") || cutGrepPrefix(word) != word
}

// assignColumns returns the site and the client, which is "" if the columns fit no
// layout. The ident is nearly always "-", and a user's name may hold spaces.
func (p *Parser) assignColumns(columns []string) (site, client string) {
	first, second := columns[0], columns[1]
	if second == "-" && len(columns) <= 3 {
		return "", first
	}
	hasIdent := len(columns) >= 4 && columns[2] == "-"
	if !startsWithIP(first) {
		site = present(first)
		for _, column := range columns[1:] {
			if startsWithIP(column) && strings.Count(site, ":") <= 1 {
				return site, column
			}
			if column != "-" {
				break
			}
		}
		switch {
		case second == "-" || len(columns) == 3:
			return "", first
		case hasIdent && strings.Count(first, ":") <= 1: // the client is a host name
			return site, second
		}
		return "", ""
	}
	switch {
	case second == "-" || len(columns) == 3:
		return "", first
	case !hasIdent:
		return "", ""
	case strings.Contains(first, ","):
		return "", first
	case !startsWithIP(second) && isIP(first):
		return second, first
	case !startsWithIP(second) || strings.Contains(second, ",") || hasServerPort(first) || !p.isClientFirst(first, second):
		return first, second
	}
	return "", first
}

func startsWithIP(list string) bool {
	address := firstAddress(list)
	return address != "" && (isDigit(address[0]) || strings.Contains(address, ":")) && isIP(address)
}

// hasServerPort reports whether address ends in a port below the ephemeral range.
func hasServerPort(address string) bool {
	parsed, err := netip.ParseAddrPort(address)
	return err == nil && parsed.Port() < 10000
}

// isInternal reports whether text is an address that cannot come from the Internet.
func isInternal(text string) bool {
	address, err := netip.ParseAddr(text)
	return err == nil && (address.IsPrivate() || address.IsLoopback() || address.IsLinkLocalUnicast())
}

// isClientFirst decides a line that starts with two addresses: either a forwarded
// client and its proxy, or a virtual host that was asked by address and its client.
// The start of the file decides or, if it has no evidence, the line.
func (p *Parser) isClientFirst(first, second string) bool {
	if p.loadOrder != nil {
		p.order, p.loadOrder = p.loadOrder(), nil
	}
	if p.order == orderUnknown {
		return !isInternal(firstAddress(first)) || isInternal(firstAddress(second))
	}
	return p.order == orderClientFirst
}

// columnOrder says which of two leading addresses is the client in a file.
type columnOrder uint8

const (
	orderUnknown columnOrder = iota
	orderClientFirst
	orderClientSecond
)

// maxServerAddresses is more than the addresses by which one server is asked.
const maxServerAddresses = 8

// inferOrder reads sample, the start of a file. Lines that have only one reading
// vote. If they tie, the clients are the column with more different public
// addresses, or else with more different addresses.
func inferOrder(sample string) columnOrder {
	votes := 0 // for orderClientFirst
	firsts, seconds := map[string]bool{}, map[string]bool{}
	parser, _ := NewParser(Config{})
	parser.observe = func(first, second string) {
		switch firstIsIP, secondIsIP := startsWithIP(first), startsWithIP(second); {
		case secondIsIP && (first == "-" || firstIsIP && strings.Contains(first, ",")):
			votes++
		case secondIsIP && (!firstIsIP || strings.Contains(second, ",")), firstIsIP && second == "-":
			votes--
		case secondIsIP:
			firsts[firstAddress(first)] = true
			seconds[firstAddress(second)] = true
		case firstIsIP: // the site follows the client
			votes++
		}
	}
	for line := range strings.Lines(sample) {
		_, _ = parser.Parse(strings.TrimRight(line, "\r\n"), new(traffic.Request))
	}
	margin := cmp.Or(votes, countPublic(firsts)-countPublic(seconds), len(firsts)-len(seconds))
	switch {
	case margin > 0, votes == 0 && countPublic(firsts) > maxServerAddresses:
		return orderClientFirst
	case margin < 0:
		return orderClientSecond
	}
	return orderUnknown
}

func countPublic(addresses map[string]bool) (count int) {
	for address := range addresses {
		if !isInternal(address) {
			count++
		}
	}
	return count
}
