package table

import "github.com/quarry/quarry/data/memory"

const bytesPerValue = 8

// chooseCapacity returns the length of an array for the expected number of values: preferred,
// or less if memory is scarce. It returns an error if they cannot fit.
func chooseCapacity(expected, preferred int) (int, error) {
	bytes, err := memory.ChooseCapacity("the table", bytesPerValue*uint64(expected), bytesPerValue*uint64(preferred))
	return int(bytes / bytesPerValue), err
}
