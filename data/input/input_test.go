package input

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

func write(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "in")
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// readLines returns the lines of p, with "too long" for each that is.
func readLines(ctx context.Context, p Partition) (lines []string, err error) {
	r, err := p.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		chunk, err := r.Next(nil)
		switch {
		case errors.Is(err, io.EOF):
			return lines, nil
		case errors.Is(err, ErrLongLine):
			lines = append(lines, "too long")
		case err != nil:
			return lines, err
		}
		for number, line := range chunk.Lines() {
			if lines = append(lines, string(line)); number != len(lines) {
				return lines, fmt.Errorf("line %d has the number %d", len(lines), number)
			}
		}
	}
}

func read(t *testing.T, content, encoding string) ([]string, error) {
	return readLines(t.Context(), Partition{Path: write(t, content), Encoding: encoding, Whole: true})
}

func packed(t *testing.T, text string) (gz, zst string) {
	var buf bytes.Buffer
	w := gzip.NewWriter(&buf)
	_, writeErr := io.WriteString(w, text)
	encoder, err := zstd.NewWriter(nil)
	if err := errors.Join(writeErr, w.Close(), err); err != nil {
		t.Fatal(err)
	}
	return buf.String(), string(encoder.EncodeAll([]byte(text), nil))
}

func TestStoredForms(t *testing.T) {
	gz, zst := packed(t, "a\n镕𠮷\n")
	for _, c := range []struct{ content, encoding string }{
		{"a\n镕𠮷", ""}, {"\ufeffa\r\n镕𠮷\r\n", "gbk"}, {"a\r镕𠮷\r", ""}, {gz, ""}, {zst, ""},
		{"a\n\xe9\x46\x95\x34\xb2\x35\n", "GB18030"},
		{"\xff\xfea\x00\n\x00\x55\x95\x42\xd8\xb7\xdf", ""},
		{"\xfe\xff\x00a\x00\n\x95\x55\xd8\x42\xdf\xb7", "utf-16le"},
		{"\x00a\x00\n\x95\x55\xd8\x42\xdf\xb7", "utf-16be"},
	} {
		if got, err := read(t, c.content, c.encoding); err != nil || !slices.Equal(got, []string{"a", "镕𠮷"}) {
			t.Errorf("%q: got %q, %v", c.content, got, err)
		}
	}
}

func TestEncodingsAsPythonAndWindowsNameThem(t *testing.T) {
	for _, c := range []struct{ names, content, want string }{
		{"latin-1 Latin_1 iso8859_1 ISO-8859-1 cp1252 Windows1252 1252", "caf\xe9", "café"},
		{"utf-8-sig utf_8 UTF8 cp65001", "café", "café"},
		{"utf_16_le UTF-16-LE utf16 cp1200", "\xe9\x00", "é"},
		{"utf_16_be UTF16BE", "\x00\xe9", "é"},
		{"cp936 ms936 gb2312", "\xd5\xfd", "正"},
		{"cp932 shift_jis Shift-JIS sjis", "\x90\xb3", "正"},
		{"cp950 big5", "\xa5\xbf", "正"},
		{"cp949 euc_kr", "\xc7\xd1", "한"},
		{"cp437 cp850", "\x82", "é"},
		{"mac_roman", "\x8e", "é"},
		{"koi8_r", "\xc4", "д"},
	} {
		for name := range strings.FieldsSeq(c.names) {
			if got, err := read(t, c.content, name); err != nil || !slices.Equal(got, []string{c.want}) {
				t.Errorf("%s: got %q, %v", name, got, err)
			}
		}
	}
	for _, name := range []string{"ansi", "utf-32", "cp", "iso-2022-kr"} {
		if err := CheckEncoding(name); err == nil || !strings.Contains(err.Error(), "windows-1252") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestBytesThatDoNotDecodeStayApart(t *testing.T) {
	for encoding, content := range map[string]string{
		"": "a\xfe\na\xff\n", "gbk": "a\x81\na\x82\n", "windows-1252": "a\x81\na\x8d\n", "utf-16le": "\x00\xd8\n\x00\x01\xd8\n\x00",
	} {
		if got, err := read(t, content, encoding); err != nil || len(got) != 2 || got[0] == got[1] || utf8.ValidString(got[0]) {
			t.Errorf("%s: got %q, %v", encoding, got, err)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	gz, zst := packed(t, strings.Repeat("some line\n", 100))
	for _, whole := range []string{gz, zst} {
		for n := 4; n < len(whole); n++ {
			if _, err := read(t, whole[:n], ""); err == nil || !strings.Contains(err.Error(), "cut short") {
				t.Errorf("%d of %d bytes of %q: got %v", n, len(whole), whole[:2], err)
			}
		}
	}
}

func TestReadingGoesOnAfterALongLine(t *testing.T) {
	longest := strings.Repeat("x", MaxLine)
	got, err := read(t, "a\n"+longest+"\n"+longest+"y\nb\n"+longest+longest+"\nc", "")
	if want := []string{"a", longest, "too long", "b", "too long", "c"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %.10q, %v", got, err)
	}
}

func TestReadingAheadChangesNothing(t *testing.T) {
	var text strings.Builder
	for i := range 400_000 {
		fmt.Fprintln(&text, i*7919)
	}
	gz, zst := packed(t, text.String())
	for _, content := range []string{gz, zst, gz[:len(gz)/2], zst[:len(zst)/2]} {
		path := write(t, content)
		var outcomes [2]string
		for i := range outcomes {
			r, err := Open(t.Context(), path, "")
			if err != nil {
				t.Fatal(err)
			}
			defer r.Close()
			if i == 1 {
				r.ReadAhead()
			}
			got, err := io.ReadAll(r)
			outcomes[i] = fmt.Sprint(len(got), strings.HasPrefix(text.String(), string(got)), err, r.Fraction())
		}
		if outcomes[0] != outcomes[1] {
			t.Errorf("got %s, and ahead %s", outcomes[0], outcomes[1])
		}
	}
}

func TestClosingEndsReadingAheadOfAPipe(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer in.Close()
	fmt.Fprint(in, "\xff\xfe1\x00\n\x00")
	r, err := Open(t.Context(), fmt.Sprint("/dev/fd/", out.Fd()), "")
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	r.ReadAhead()
	if chunk, err := r.Next(nil); err != nil || string(chunk.Text) != "1\n" {
		t.Fatalf("got %q, %v", chunk.Text, err)
	}
}

func TestCancelEndsAWaitOnAPipe(t *testing.T) {
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer in.Close()
	fmt.Fprint(in, "1\n")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, err := Open(ctx, fmt.Sprint("/dev/fd/", out.Fd()), "")
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if chunk, err := r.Next(nil); err != nil || string(chunk.Text) != "1\n" {
		t.Fatalf("got %q, %v", chunk.Text, err)
	}
	go cancel()
	if _, err := r.Next(nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func FuzzPartitionsMakeUpTheFile(f *testing.F) {
	f.Add("\ufeffone\r\ntwo\n\nthree", uint8(3), false)
	f.Add("\x81\x7c\n\x95\x5c\x81\n", uint8(1), true)
	f.Add("\xff\xfea\x00\n\x00b\x00", uint8(2), false)
	f.Fuzz(func(t *testing.T, content string, size uint8, gbk bool) {
		whole := Partition{Path: write(t, content), Whole: true}
		if gbk {
			whole.Encoding = "gbk"
		}
		want, err := readLines(t.Context(), whole)
		if err != nil {
			return
		}
		parts, err := Split(t.Context(), whole.Path, whole.Encoding, int64(size))
		var got []string
		var stored int64
		for _, part := range parts {
			lines, partErr := readLines(t.Context(), part)
			got, stored, err = append(got, lines...), stored+part.StoredSize(), errors.Join(err, partErr)
		}
		if err != nil || !slices.Equal(got, want) || stored != int64(len(content)) {
			t.Errorf("got %q in %d bytes, %v; want %q", got, stored, err, want)
		}
	})
}
