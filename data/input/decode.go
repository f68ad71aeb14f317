package input

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// CheckEncoding returns an error unless [Open] knows the encoding's name.
func CheckEncoding(name string) error {
	_, _, err := lookup(name)
	return err
}

// UsualEncodings returns the names of the encodings most often met.
func UsualEncodings() []string {
	return strings.Fields("utf-8 utf-16le utf-16be windows-1252 gbk gb18030 big5 shift_jis euc-kr")
}

// lookup returns the named encoding, nil for UTF-8, and whether it is UTF-16.
func lookup(name string) (enc encoding.Encoding, wide bool, err error) {
	if name == "" {
		return nil, false, nil
	}
	switch enc = named(name); enc {
	case nil, encoding.Replacement:
		return nil, false, fmt.Errorf("unknown encoding %q: the usual ones are %s", name, strings.Join(UsualEncodings(), ", "))
	case unicode.UTF8:
		return nil, false, nil
	}
	canonical, _ := htmlindex.Name(enc)
	return enc, strings.HasPrefix(canonical, "utf-16"), nil
}

// named returns the encoding that the web, Python or Windows calls name, or nil.
func named(name string) encoding.Encoding {
	bare := strings.NewReplacer("-", "", "_", "", " ", "", "windows", "", "cp", "", "ms", "").Replace(strings.ToLower(name))
	for _, label := range []string{name, strings.ReplaceAll(name, "_", "-"), bare, "windows-" + bare, otherNames[bare]} {
		if enc, err := htmlindex.Get(label); err == nil {
			return enc
		}
	}
	return dosPages[bare]
}

// The names and the encodings that the web does not know.
var (
	otherNames = map[string]string{
		"utf8sig": "utf-8", "utf8bom": "utf-8", "65001": "utf-8", "utf16": "utf-16", "utf16le": "utf-16le", "utf16be": "utf-16be", "1200": "utf-16le",
		"1201": "utf-16be", "932": "shift_jis", "shiftjis": "shift_jis", "eucjp": "euc-jp", "936": "gbk", "54936": "gb18030", "euckr": "euc-kr",
		"950": "big5", "latin9": "iso-8859-15", "macroman": "macintosh",
	}
	dosPages = map[string]encoding.Encoding{"437": charmap.CodePage437, "850": charmap.CodePage850, "852": charmap.CodePage852}
)

const utf8Mark = "\ufeff"

// decode sets the reader's source to content, with line ends that are the byte
// '\n'. UTF-16 is decoded here; in other encodings lines can be cut first.
func (r *Reader) decode(content *bufio.Reader, enc encoding.Encoding, wide bool) error {
	switch {
	case startsWith(content, utf8Mark):
		if _, err := content.Discard(len(utf8Mark)); err != nil {
			return err
		}
		r.recoded, r.form.Mark = enc != nil, utf8Mark
	case wide, startsWith(content, "\xff\xfe"), startsWith(content, "\xfe\xff"):
		switch {
		case startsWith(content, "\xff\xfe"):
			enc, r.form = encoding.Nop, Form{"\xff\xfe", "\n\x00"}
		case startsWith(content, "\xfe\xff"):
			enc, r.form = encoding.Nop, Form{"\xfe\xff", "\x00\n"}
		default:
			r.form.LineEnd, _ = enc.NewEncoder().String("\n")
		}
		content = bufio.NewReaderSize(transform.NewReader(content, lossless{unicode.BOMOverride(enc.NewDecoder())}), bufferSize)
		r.recoded = true
	case enc != nil:
		r.decoder = enc.NewDecoder()
	}
	start, err := buffered(content)
	r.source = content
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(bytes.TrimRight(start, "\r"), '\r') >= 0 {
		r.source, r.recoded = returnsAsNewlines{content}, true
		r.form.LineEnd = strings.Replace(cmp.Or(r.form.LineEnd, "\n"), "\n", "\r", 1)
	}
	return cmp.Or(err, refuseBinary(start))
}

const replacement = "\ufffd"

// decodeAll decodes whole lines. Only if one has a fault do they go through [lossless], which is slow.
func decodeAll(decoder transform.Transformer, raw []byte) ([]byte, error) {
	text, _, err := transform.Append(decoder, make([]byte, 0, 3*len(raw)/2+utf8.UTFMax), raw)
	if err == nil && bytes.Contains(text, []byte(replacement)) {
		text, _, err = transform.Append(lossless{decoder}, text[:0], raw)
	}
	return text, err
}

// lossless is a decoder that writes, in place of U+FFFD, the byte FF and then
// the undecodable bytes in hexadecimal.
type lossless struct{ transform.Transformer }

func (l lossless) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	const longestEscape = 32
	for len(dst)-nDst >= longestEscape {
		// With room for three bytes, a replacement comes out alone.
		wrote, read, err := l.Transformer.Transform(dst[nDst:nDst+len(replacement)], src[nSrc:], atEOF)
		if wrote == 0 && errors.Is(err, transform.ErrShortDst) {
			nSrc += read
			wrote, read, err = l.Transformer.Transform(dst[nDst:nDst+utf8.UTFMax], src[nSrc:], atEOF)
		}
		if string(dst[nDst:nDst+wrote]) == replacement {
			dst[nDst] = 0xff
			wrote = 1 + hex.Encode(dst[nDst+1:], src[nSrc:nSrc+min(read, longestEscape/2-1)])
		}
		nDst, nSrc = nDst+wrote, nSrc+read
		if !errors.Is(err, transform.ErrShortDst) || wrote+read == 0 {
			return nDst, nSrc, err
		}
	}
	return nDst, nSrc, transform.ErrShortDst
}

// returnsAsNewlines reads text whose lines end in a carriage return alone, as
// Excel for the Mac has saved them.
type returnsAsNewlines struct{ io.Reader }

func (r returnsAsNewlines) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		if b == '\r' {
			p[i] = '\n'
		}
	}
	return n, err
}
