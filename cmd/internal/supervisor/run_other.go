//go:build !linux

package supervisor

import "errors"

// Run returns [errors.ErrUnsupported]: only Linux can end a child with its parent.
func Run() (Outcome, error) { return Outcome{}, errors.ErrUnsupported }
