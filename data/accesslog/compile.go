package accesslog

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// formatNames are what people call the formats that are found without help.
var formatNames = []string{
	"", "auto", "common", "clf", "combined", "vhost", "vhost_combined", "vcombined", "w3c", "iis", "cloudfront", "json", "caddy", "traefik", "envoy", "ecs",
	"apache", "nginx", "cloudflare", "elb", "alb", "haproxy", "istio", "s3",
}

var (
	nginxVariable   = regexp.MustCompile(`\$(?:(\w+)|\{(\w+)\})`)
	apacheDirective = regexp.MustCompile(`%[!<>,\d]*(?:\{([^}]*)\})?[<>]?(\^\w\w|.|$)`)
	// A word of a server's configuration.
	configWord = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[^\s;]+`)
	// Both servers read these escapes in their configuration.
	configEscapes = strings.NewReplacer(`\"`, `"`, `\'`, `'`, `\\`, `\`, `\t`, "\t", `\n`, "", "\\\r\n", "", "\\\n", "")
)

// compile returns the pattern of [Config.Format], or nil if none is needed.
func compile(format string) (*pattern, error) {
	format = strings.TrimSpace(format)
	if slices.Contains(formatNames, strings.ToLower(format)) {
		return nil, nil
	}
	template, raw := templateOf(format)
	template = strings.TrimRight(template, " ")
	p := &pattern{raw: raw}
	var err error
	switch {
	case nginxVariable.MatchString(template):
		err = p.addAll(template, nginxVariable, p.addNginx)
	case strings.Contains(template, "%"):
		err = p.addAll(template, apacheDirective, p.addApache)
	default:
		err = errors.New("it has no %directive or $variable: paste the server's LogFormat or log_format line, in single quotes")
	}
	if err == nil {
		p.splitTime = !p.hasField(fieldTime)
		err = p.check()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the log format: %w", err)
	}
	return p, nil
}

// templateOf takes the format string out of a configuration line, and reports
// whether the line turns nginx's escaping off.
func templateOf(line string) (template string, raw bool) {
	words := configWord.FindAllString(line, -1)
	hasVariable := func(word string) bool { return strings.ContainsAny(word, "%$") }
	quoted := func(word string) bool {
		return len(word) > 1 && strings.ContainsAny(word[:1], `"'`) && word[len(word)-1] == word[0]
	}
	if len(words) == 0 {
		return "", false
	}
	switch keyword := strings.ToLower(words[0]); {
	case keyword == "log_format" && len(words) > 2:
		if words = words[2:]; strings.HasPrefix(words[0], "escape=") {
			raw, words = words[0] == "escape=none", words[1:]
		}
	case keyword == "logformat" && len(words) > 1:
		words = words[1:2]
	case (keyword == "customlog" || keyword == "globallog") && len(words) > 2:
		words = words[2:3]
	case quoted(keyword) && !slices.ContainsFunc(words[1:], hasVariable):
		words = words[:1]
	case !quoted(keyword) || keyword[0] == '"':
		return configEscapes.Replace(strings.TrimSuffix(line, ";")), false
	}
	for i, word := range words {
		if quoted(word) {
			words[i] = word[1 : len(word)-1]
		}
	}
	return configEscapes.Replace(strings.Join(words, "")), raw
}

// addAll adds template's text, and has add deal with each match of syntax.
func (p *pattern) addAll(template string, syntax *regexp.Regexp, add func(match []string) error) error {
	texts := syntax.Split(template, -1)
	p.addText(texts[0])
	for i, match := range syntax.FindAllStringSubmatch(template, -1) {
		if err := add(match); err != nil {
			return fmt.Errorf("%s %w", match[0], err)
		}
		p.addText(texts[i+1])
	}
	return nil
}

func (p *pattern) addText(text string) {
	if len(p.variables) == 0 {
		p.lead += text
	} else {
		p.variables[len(p.variables)-1].then += text
	}
}

// add appends v. A variable that touches the one before must be told from it.
func (p *pattern) add(v variable) error {
	if n := len(p.variables); n > 0 && p.variables[n-1].then == "" && p.variables[n-1].part == partNone {
		ignored := v.slot.field == fieldOther && v.part == partNone
		switch last := &p.variables[n-1]; {
		case last.slot.field == fieldTarget && (v.slot.field == fieldQuery || ignored),
			last.slot.field == fieldOther && ignored,
			last.slot.field == fieldTime && v.slot.field == fieldOther:
			return nil // one value holds both: a path and its query, seconds and their fraction
		case v.slot.field == fieldTarget:
			last.beforePath = true
		default:
			return errors.New("follows another field with nothing between them")
		}
	}
	p.variables = append(p.variables, v)
	return nil
}

func (p *pattern) addNginx(match []string) error {
	name := match[1] + match[2]
	v := variable{slot: slotOf(name)}
	switch name {
	case "time_local":
		v.spaces = 1
	case "request_time": // here a duration
		v.slot = slot{}
	case "http_cf_connecting_ip", "http_true_client_ip", "proxy_add_x_forwarded_for":
		v.slot = slotOf("x-real-ip")
	case "proxy_protocol_addr", "realip_remote_addr":
		v.slot = slotOf("remote")
	}
	return p.add(v)
}

// apacheNames gives the field names of the directives that matter.
var apacheNames = map[string]string{
	"a": "client.ip", "h": "remote_host", "r": "request", "m": "method", "U": "uri", "q": "query", "H": "protocol", "p": "remote_port",
	"s": "status", "b": "body_bytes_sent", "B": "body_bytes_sent", "O": "bytes_sent", "v": "server_name", "V": "vhost",
}

func (p *pattern) addApache(match []string) error {
	argument, letter := match[1], match[2]
	switch {
	case letter == "%":
		p.addText("%")
		return nil
	case letter == "t":
		return p.addApacheTime(argument)
	case letter == "i":
		return p.addNginx([]string{"", "http_" + strings.ToLower(strings.ReplaceAll(argument, "-", "_")), ""})
	case (letter == "a" || letter == "h") && argument == "c", letter == "s" && !strings.Contains(match[0], ">"):
		// The peer, and the status before any internal redirect, are second best.
		s := slotOf(apacheNames[letter])
		return p.add(variable{slot: slot{s.field, 1}})
	case apacheNames[letter] != "":
		return p.add(variable{slot: slotOf(apacheNames[letter])})
	case len(letter) == 3 || len(letter) == 1 && strings.ContainsAny(letter, "ACDefIkLlnoPRSTuXxc"):
		return p.add(variable{})
	}
	return errors.New("is not an Apache directive")
}

func (p *pattern) addApacheTime(format string) error {
	whole := slotOf("time")
	if strings.HasPrefix(format, "end") {
		whole.rank = 1 // The time at which the request began is preferred.
	}
	switch format = strings.TrimPrefix(strings.TrimPrefix(format, "begin:"), "end:"); format {
	case "", "begin", "end":
		p.addText("[")
		return p.add(variable{slot: whole, spaces: 1, then: "]"})
	case "msec", "usec":
		return p.add(variable{slot: whole})
	case "sec":
		return p.addStrftime("%s")
	case "msec_frac":
		return p.add(variable{conversion: conversion{partFraction, 3, isDigit}})
	case "usec_frac":
		return p.add(variable{conversion: conversion{partFraction, 6, isDigit}})
	}
	return p.addStrftime(format)
}

func (p *pattern) hasField(fields ...field) bool {
	return slices.ContainsFunc(p.variables, func(v variable) bool { return slices.Contains(fields, v.slot.field) })
}

// check refuses a format that lacks what every request must have.
func (p *pattern) check() error {
	switch {
	case !p.hasField(fieldClient, fieldForwarded):
		return errors.New("it has no client: %h, %a, $remote_addr or X-Forwarded-For")
	case p.splitTime && !slices.ContainsFunc(p.variables, func(v variable) bool { return v.part != partNone }):
		return errors.New("it has no time: %t, $time_local, $time_iso8601 or $msec")
	case p.splitTime && !p.givesTime():
		return errors.New("its time lacks the year, the day or the hour")
	case !p.hasField(fieldRequest, fieldTarget):
		return errors.New("it has no request: %r, %U, $request or $request_uri")
	}
	return nil
}
