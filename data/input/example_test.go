package input_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"

	"github.com/quarry/quarry/data/input"
)

func ExampleOpen() {
	r, err := input.Open(context.Background(), "testdata/gbk.txt", "gbk")
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	var chunk input.Chunk
	for err == nil {
		chunk, err = r.Next(chunk.Raw)
		for number, line := range chunk.Lines() {
			fmt.Println(number, string(line))
		}
	}
	fmt.Println(errors.Is(err, io.EOF))
	// Output:
	// 1 ok
	// 2 正常
	// true
}
