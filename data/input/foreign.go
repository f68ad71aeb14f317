package input

import (
	"bytes"
	"errors"
	"math/bits"
)

// foreign lists the formats that people mistake for text, by their first bytes.
var foreign = []struct{ magic, advice string }{
	{"PK\x03\x04", "is an Excel workbook (.xlsx) or another zip archive: save the sheet as CSV, or unpack it"},
	{"\xd0\xcf\x11\xe0", "is an Excel workbook (.xls) or another Office file: save the sheet as CSV"},
	{"PAR1\x15", "is a Parquet file: export it as CSV"},
	{"ARROW1\x00", "is an Arrow or Feather file: export it as CSV"},
	{"SQLite format 3\x00", "is an SQLite database: export the table as CSV"},
	{"\x93NUMPY", "is a NumPy array: export it with numpy.savetxt"},
	{"\x89HDF", "is an HDF5 file: export it as CSV"},
	{"%PDF-", "is a PDF document, not text"},
	{"\x89PNG", "is a PNG image, not text"},
	{"\xff\xd8\xff", "is a JPEG image, not text"},
	{"\x7fELF", "is a program, not text"},
	{"BZh91AY&SY", "is compressed with bzip2: pipe it in through bzcat"},
	{"\xfd7zXZ\x00", "is compressed with xz: pipe it in through xzcat"},
	{"7z\xbc\xaf", "is a 7-Zip archive: unpack it"},
	{"\xff\xfe\x00\x00", "is UTF-32 text: save it as UTF-8"},
}

func refuseForeign(start []byte) error {
	for _, format := range foreign {
		if bytes.HasPrefix(start, []byte(format.magic)) {
			return errors.New(format.advice)
		}
	}
	const tarMagicAt = 257
	if len(start) > tarMagicAt && start[99] == 0 && bytes.HasPrefix(start[tarMagicAt:], []byte("ustar")) {
		return errors.New("is a tar archive: unpack it")
	}
	return nil
}

// refuseBinary tells text from other data by its first bytes. Text may hold runs of
// zeros, as a truncated log does, and a few kinds of control character.
func refuseBinary(start []byte) error {
	const enough, mostKinds = 4096, 12
	start = start[:min(len(start), enough)]
	loneZeros, controls, kinds := 0, 0, uint32(0)
	for i, b := range start {
		if b == 0 && (i == 0 || start[i-1] != 0) {
			loneZeros++
		} else if b > 0 && b < '\t' || b > '\r' && b < 0x1a {
			controls, kinds = controls+1, kinds|1<<b
		}
	}
	switch {
	case controls == 0 && loneZeros > 1 && 3*loneZeros > len(start):
		return errors.New("seems to be UTF-16 with no byte-order mark: give --encoding utf-16le or utf-16be")
	case 25*controls > len(start) && bits.OnesCount32(kinds) > mostKinds:
		return errors.New("is binary data, not text")
	}
	return nil
}
