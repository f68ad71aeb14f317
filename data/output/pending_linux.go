package output

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// openUnnamed returns a file that dir does not list until it is linked, or nil where
// the file system has no such files.
func openUnnamed(dir string, mode os.FileMode) *os.File {
	file, err := os.OpenFile(dir, unix.O_TMPFILE|os.O_WRONLY, mode)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(handle(file)); err != nil {
		file.Close()
		return nil
	}
	return file
}

// link gives such a file a name that is free.
func link(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, handle(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func handle(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }
