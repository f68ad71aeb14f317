package engine_test

import (
	"context"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/engine"
	"github.com/quarry/quarry/algos/engine/enginetest"
)

type pair struct{ A, B int }

type awkward struct {
	pair
	Floats           []float64
	Float            float64
	Small            float32
	Nil, Empty       []int
	NilMap, EmptyMap map[string]int
	NoBytes, Bytes   []byte
	ByPair           map[pair]uint64
	Text             string `json:"text,omitempty" cbor:"Text"`
	Pointers         []*int
	Matrix           *mat.Dense
	When, Never      time.Time
	Host             netip.Addr
	Next             *awkward
}

var echo = engine.NewTask("test.echo", func(_ context.Context, _ int, in, arg awkward) ([]awkward, error) {
	return []awkward{in, arg}, nil
})

func TestWireFormIsExact(t *testing.T) {
	negativeZero := math.Copysign(0, -1)
	floats := []float64{negativeZero, math.Float64frombits(0x7ff8000000000abc), math.Inf(-1), 5e-324, 0.1}
	sent := awkward{
		pair: pair{math.MinInt, 2}, Floats: floats, Float: negativeZero, Small: 0.1,
		Empty: []int{}, EmptyMap: map[string]int{}, Bytes: []byte{}, ByPair: map[pair]uint64{{1, 2}: math.MaxUint64},
		Text: "\xff\x00", Pointers: []*int{nil, new(0)}, Matrix: mat.NewDense(1, 2, []float64{1, 2}),
		When: time.Date(1995, 7, 1, 0, 0, 1, 7, time.FixedZone("", -4*3600)), Host: netip.MustParseAddr("::1"), Next: &awkward{},
	}
	got, err := engine.Collect(t.Context(), enginetest.Remote{}, engine.Shuffle(engine.Map(engine.From([]awkward{sent}), echo, sent), 2))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range got {
		received, want := part[0], sent
		for i, f := range floats {
			if math.Float64bits(received.Floats[i]) != math.Float64bits(f) {
				t.Errorf("%x arrived as %x", math.Float64bits(f), math.Float64bits(received.Floats[i]))
			}
		}
		if !math.Signbit(received.Float) || received.When.Format(time.RFC3339Nano) != "1995-07-01T00:00:01.000000007-04:00" {
			t.Errorf("got %v and %v", received.Float, received.When)
		}
		want.Floats, received.Floats, want.When = nil, nil, received.When
		if !reflect.DeepEqual(received, want) {
			t.Errorf("got %#v\nwant %#v", received, want)
		}
	}
}

func send[T any](t *testing.T, value T) error {
	_, err := engine.Collect(t.Context(), enginetest.Remote{}, engine.From([]T{value}))
	return err
}

func TestWireFormRefusesWhatItWouldLose(t *testing.T) {
	type omitted struct {
		X float64 `json:"x,omitempty"`
	}
	type hidden struct {
		pair
		A int
	}
	for want, err := range map[string]error{
		"has no exported field":         send(t, map[int][]*struct{ x int }{0: {nil, {0}, {1}}}),
		"interface {} has no wire form": send(t, map[string]any{}),
		"func() has no wire form":       send(t, &struct{ F func() }{}),
		"leaves values out":             send(t, omitted{}),
		"could hide another":            send(t, hidden{}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestUnexportedFieldsStayBehind(t *testing.T) {
	type indexed struct {
		Names []string
		index map[string]int
	}
	got, err := engine.Collect(t.Context(), enginetest.Remote{}, engine.From([]indexed{{[]string{"a"}, map[string]int{"a": 0}}}))
	if err != nil || !reflect.DeepEqual(got, []indexed{{Names: []string{"a"}}}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestDecodeStepsRefusesUnknownTask(t *testing.T) {
	data, err := (&engine.Stage{Steps: []engine.Step{{Task: "test.echo", Arg: awkward{}}}}).EncodeSteps()
	if err != nil {
		t.Fatal(err)
	}
	_, err = engine.DecodeSteps([]byte(strings.Replace(string(data), "test.echo", "test.gone", 1)))
	if err == nil || !strings.Contains(err.Error(), `"test.gone" is not linked`) {
		t.Errorf("got %v", err)
	}
}

func FuzzBuckets(f *testing.F) {
	f.Add([]byte("\x82\x01\x61a"), 2)
	f.Add([]byte("\x9f\xf6\xff"), 1)
	f.Add([]byte("\x82\x820\xc3\xe1\xe1"), 2) // a bignum tag on a value that is no byte string
	f.Fuzz(func(t *testing.T, result []byte, n int) {
		buckets, err := engine.SplitBuckets(result, 0, n)
		if err != nil {
			return
		}
		joined, err := engine.JoinBuckets(buckets)
		if again, errAgain := engine.SplitBuckets(joined, 0, n); err != nil || errAgain != nil || !reflect.DeepEqual(again, buckets) {
			t.Errorf("%x came back as %x: %v, %v", buckets, again, err, errAgain)
		}
	})
}
