//go:build !unix

package input

import "io/fs"

// inodeOf returns 0, so that a file is identified by its content alone.
func inodeOf(fs.FileInfo) uint64 { return 0 }
