package overwrite

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// markAttribute is the extended attribute that identifies an earlier output after its
// inputs have changed. Its value no longer matches once the file is modified.
const markAttribute = "user.quarry.output"

// Mark records that the file at path is an output, where the file system has extended
// attributes. Elsewhere [Command.Check] has the content to go by.
func Mark(path string) {
	if mark := computeMark(path); mark != "" {
		_ = unix.Setxattr(path, markAttribute, []byte(mark), 0)
	}
}

func isMarked(path string) bool {
	stored := make([]byte, 64)
	length, err := unix.Getxattr(path, markAttribute, stored)
	return err == nil && string(stored[:length]) == computeMark(path)
}

// computeMark returns the size and modification time of a regular file, or "".
func computeMark(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return fmt.Sprint(info.Size(), " ", info.ModTime().UnixNano())
}
