package accesslog_test

import (
	"fmt"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
)

func ExampleParser() {
	parser, _ := accesslog.NewParser(accesslog.Config{})
	for _, line := range []string{
		`192.0.2.1 - - [03/Feb/2025:10:00:00 +0000] "GET /a?x=1 HTTP/1.1" 200 5`,
		`{"remote_addr":"192.0.2.2","time":"2025-02-03T10:00:01Z","request":"GET /b HTTP/1.1","status":404}`,
		`192.0.2.3 - - [30/Feb/2025:10:00:02 +0000] "GET /c HTTP/1.1" 200 5`,
	} {
		var r traffic.Request
		if format, err := parser.Parse(line, &r); err != nil {
			fmt.Println("rejected:", err)
		} else {
			fmt.Println(format, r.Client, r.Path, r.Status, r.Bytes)
		}
	}
	// Output:
	// common 192.0.2.1 /a 200 5
	// json 192.0.2.2 /b 404 -1
	// rejected: the time is not valid
}
