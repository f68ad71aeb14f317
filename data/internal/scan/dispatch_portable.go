//go:build !amd64 || purego

package scan

const vectors = false

func quickNumbers(string, int, []float64, int, byte, byte) (n, end int) { return 0, 0 }

func match(line string, steps []step) (ok, escapes bool) { return matchPortable(line, steps) }
