package accesslog

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/quarry/quarry/algos/traffic"
)

// field is the meaning of a named value: a JSON key, a W3C column, or a variable
// of a custom format.
type field uint8

const (
	fieldOther field = iota
	fieldClient
	fieldPort
	fieldForwarded
	fieldHost // the site in most logs, and the client in some
	fieldTime
	fieldDate
	fieldRequest
	fieldMethod
	fieldTarget
	fieldQuery
	fieldProtocol
	fieldStatus
	fieldSize
	fieldReferrer
	fieldAgent
	fieldSite
	// The remarks of a [jsonShape] come last.
	fieldMessage // a whole log line that a collector has wrapped
	fieldLogger  // the component of the server that wrote the entry
	fieldCount
)

// fieldNames lists the names of each field, the most trusted first. They are
// those of nginx, Caddy, Traefik, Envoy, the Elastic Common Schema, Google Cloud,
// Cloudflare, S3, the W3C format and the common collectors.
var fieldNames = [fieldCount]string{
	fieldClient: `client.ip ClientHost remote_addr remote_ip c-ip downstream_remote_address downstream_remote_address_without_port source.ip
		client.address source.address ClientAddr client_address remote_address remote_host src_ip ip ip_address client remote`,
	fieldPort:      `remote_port`,
	fieldForwarded: `http_x_forwarded_for x-forwarded-for cs(X-Forwarded-For) request_X-Forwarded-For forwarded_for xff http_x_real_ip x-real-ip`,
	fieldHost:      `host`,
	fieldTime:      `time_iso8601 time_local StartLocal StartUTC EdgeStartTimestamp start_time @timestamp ts time msec datetime timestamp_ms EdgeEndTimestamp request_time`,
	fieldDate:      `date`,
	fieldRequest:   `request request_line req`,
	fieldMethod:    `request_method method cs-method ClientRequestMethod http_method verb`,
	fieldTarget: `request_uri url.original RequestPath cs-uri-stem cs-uri ClientRequestURI ClientRequestPath x-envoy-origin-path
		uri url.path url.full path request_url url http_path document_uri`,
	fieldQuery:    `url.query cs-uri-query query_string request_query args query`,
	fieldProtocol: `server_protocol RequestProtocol ClientRequestProtocol cs-version cs-protocol-version request_proto protocol proto http.version`,
	fieldStatus: `DownstreamStatus EdgeResponseStatus sc-status status_code response_code status response_status http_status code response
		http_code http_status_code http_response_code response_status_code resp_status resp_code res_status`,
	fieldSize:     `body_bytes_sent response.body.bytes DownstreamContentSize EdgeResponseBytes EdgeResponseBodyBytes sc-bytes bytes_sent bytes_sent_size response_size response_bytes size bytes`,
	fieldReferrer: `http_referer http_referrer cs(Referer) cs(Referrer) request_Referer ClientRequestReferer referer referrer`,
	fieldAgent:    `http_user_agent user_agent.original cs(User-Agent) request_User-Agent ClientRequestUserAgent user_agent agent ua`,
	fieldSite:     `x-host-header cs-host RequestHost ClientRequestHost url.domain http_host bucket_name authority vhost server_name`,
	fieldMessage:  `log message event.original textPayload full_message short_message msg _raw line event body`,
	fieldLogger:   `logger event.dataset`,
}

// slot says where a named value goes. Of two values for one field, that with
// the higher rank stays.
type slot struct {
	field field
	rank  uint8
}

const maxRank = 100 // of a name at the top of an object

var slots = func() map[string]slot {
	byName := map[string]slot{}
	for f, names := range fieldNames {
		for i, name := range strings.Fields(names) {
			byName[plainName(name)] = slot{field(f), uint8(maxRank - i)}
		}
	}
	return byName
}()

// plainName drops what spellings of one name differ in.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_-.@() :", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// envelopes are the objects whose keys mean what they would at the top. Some can
// hold only certain fields: a client chooses its headers, a response's "time" is a
// duration, and a request's "bytes" are not the response's.
var envelopes = func() map[string][]field {
	ofHeaders := []field{fieldForwarded, fieldHost, fieldReferrer, fieldAgent}
	ofRequest := append([]field{fieldClient, fieldMethod, fieldTarget, fieldQuery, fieldProtocol, fieldSite}, ofHeaders...)
	ofResponse := []field{fieldStatus, fieldSize}
	return map[string][]field{
		"headers": ofHeaders, "requestheaders": ofHeaders, "request": ofRequest, "req": ofRequest, "response": ofResponse, "res": ofResponse,
		"http": nil, "httprequest": nil, "nginx": nil, "apache": nil, "access": nil, "fields": nil, "attributes": nil, "jsonpayload": nil,
		"log": nil, "message": nil, "json": nil, "logprocessed": nil, "parsed": nil,
	}
}()

// payloads are the envelopes that hold a decoded line. Their keys outrank the shipper's.
var payloads = []string{"log", "message", "json", "logprocessed", "parsed"}

// slotOf returns the slot of a name, whose parts may be joined by dots.
func slotOf(name string) slot {
	if s, ok := slots[plainName(name)]; ok || len(name) > maxName {
		return s
	}
	outer, inner, _ := strings.Cut(name, ".")
	if only, ok := envelopes[plainName(outer)]; ok {
		if s := slotOf(inner); only == nil || slices.Contains(only, s.field) {
			if slices.Contains(payloads, plainName(outer)) && s.rank <= maxRank && inner != "request_time" { // which may be a duration
				s.rank += maxRank
			}
			return s
		}
	}
	return slot{}
}

// maxName is more than the length of any name that means something.
const maxName = 200

// fields collects the named values of one line.
type fields struct {
	values [fieldCount]string
	ranks  [fieldCount]uint8
	named  [fieldCount]bool // the line has the field, if only as a dash
}

func (f *fields) set(s slot, value string) {
	f.named[s.field] = true
	if s.rank > f.ranks[s.field] && present(value) != "" {
		f.values[s.field], f.ranks[s.field] = value, s.rank
	}
}

// fill sets r from the collected fields. It takes the time from parts, unless nil.
func (p *Parser) fill(r *traffic.Request, parts *timeParts) error {
	f := &p.fields
	v := &f.values
	r.Client, r.Referrer, r.Agent, r.Site = "", v[fieldReferrer], v[fieldAgent], cmp.Or(v[fieldSite], v[fieldHost])
	forwarded := p.usesForwarded && v[fieldForwarded] != ""
	plain := !forwarded && isPlainClient(v[fieldClient])
	switch {
	case plain:
		r.Client = v[fieldClient]
	case v[fieldClient] != "" && forwarded:
		r.Client = p.resolveClient(v[fieldForwarded], firstAddress(v[fieldClient]))
	case v[fieldClient] != "":
		r.Client = firstAddress(v[fieldClient])
	case !f.named[fieldClient] && isIP(v[fieldHost]) && v[fieldForwarded] == "" && f.describesHTTP():
		r.Client, r.Site = v[fieldHost], v[fieldSite]
	case f.named[fieldClient] || f.named[fieldForwarded]:
		r.Client = forwardedClient(v[fieldForwarded], "-")
	}
	if !plain && !isAddress(r.Client) {
		return errClient
	}
	var err error
	if r.Time, err = p.parseTime(parts); err != nil {
		return err
	}
	var ok bool
	if r.Status, ok = parseStatus(v[fieldStatus]); !ok {
		return errStatus
	}
	if r.Bytes, ok = parseSize(v[fieldSize]); !ok {
		return errSize
	}
	return f.fillRequest(r)
}

// describesHTTP reports whether the line has more than a shipper's "host" and "path".
func (f *fields) describesHTTP() bool {
	return f.named[fieldStatus] || f.named[fieldMethod] || f.named[fieldRequest]
}

func (p *Parser) parseTime(parts *timeParts) (time.Time, error) {
	date, text := p.fields.values[fieldDate], p.fields.values[fieldTime]
	switch {
	case parts != nil:
		return p.times.assemble(parts)
	case date != "" && strings.Contains(text[:min(3, len(text))], ":"): // text is a time of day
		if t, ok := p.times.parseParts(isoDate, date, text); ok {
			return t, nil
		}
		text, date = date+" "+text, ""
	case text == "":
		if text, date = date, ""; text == "" && p.fields.named[fieldStatus] {
			text = p.wrapperTime // Fluentd moves a request's time out of its record
		}
		if text == "" {
			return time.Time{}, errNoTime
		}
	}
	if t, ok := p.times.parseStamp(text); ok {
		return t, nil
	}
	if t, ok := p.times.parse(date); ok { // text is a duration
		return t, nil
	}
	return time.Time{}, p.times.diagnoseTime(text)
}

func (f *fields) fillRequest(r *traffic.Request) error {
	v := &f.values
	request, target := v[fieldRequest], v[fieldTarget]
	if strings.HasPrefix(request, "/") { // some call the target the request
		request, target = "", request
	} else if request == "" && v[fieldMethod] == "" && strings.Contains(target, " /") { // and S3 the request its URI
		request = target
	}
	switch {
	case request != "":
		if setRequestLine(r, request); !r.Malformed || target == "" {
			return nil
		}
	case target == "" && !f.named[fieldRequest] && !f.named[fieldTarget]:
		return errRequest
	}
	r.Method, r.Protocol, r.Malformed = v[fieldMethod], v[fieldProtocol], target == ""
	if setTarget(r, target); r.Query == "" {
		r.Query = strings.TrimPrefix(v[fieldQuery], "?")
	}
	return nil
}
