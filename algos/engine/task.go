package engine

import (
	"context"
	"fmt"
	"reflect"
	"sync"
)

// Task is a named function from one partition and a broadcast argument to a
// new partition.
type Task[In, Arg, Out any] struct{ name string }

// NewTask registers run under name, by which another process finds it. Assign
// the result to a package-level variable; a name used twice panics.
//
// An engine may run a task again, or on a rebuilt input, so its result must
// depend on part, in and arg alone. It must not change arg or a carried input.
// It may keep scratch state in a cached input, if losing that state costs only
// time. A task that runs for long should watch ctx.
//
// Arguments, carried inputs, and results that are collected or shuffled must be
// plain data: numbers, strings, slices, arrays, maps, pointers, structs of exported
// fields, and types with MarshalBinary and UnmarshalBinary methods. Values that
// only pass from one task to the next may be anything. As in encoding/json, unexported
// fields stay behind, so they may hold only what a process can derive again.
func NewTask[In, Arg, Out any](name string, run func(ctx context.Context, part int, in In, arg Arg) (Out, error)) Task[In, Arg, Out] {
	def := &definition{
		in: reflect.TypeFor[In](), arg: reflect.TypeFor[Arg](), out: reflect.TypeFor[Out](),
		run: func(ctx context.Context, part int, in, arg any) (any, error) {
			return run(ctx, part, typed[In](in), typed[Arg](arg))
		},
	}
	if _, taken := definitions.LoadOrStore(name, def); taken {
		panic(fmt.Sprintf("engine: task %q is registered twice", name))
	}
	return Task[In, Arg, Out]{name}
}

// definition is a task with its types erased.
type definition struct {
	in, arg, out reflect.Type
	run          func(ctx context.Context, part int, in, arg any) (any, error)
}

var definitions sync.Map // name to *definition

func lookup(name string) (*definition, error) {
	def, ok := definitions.Load(name)
	if !ok {
		return nil, fmt.Errorf("task %q is not linked into this program", name)
	}
	return def.(*definition), nil
}

// typed is a type assertion that lets a nil interface value through.
func typed[T any](v any) (t T) {
	if v != nil {
		t = v.(T)
	}
	return t
}
