//go:build !linux

package output

import (
	"errors"
	"os"
)

func openUnnamed(string, os.FileMode) *os.File { return nil }

func link(*os.File, string) error { return errors.ErrUnsupported }
