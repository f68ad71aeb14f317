package engine

import (
	"encoding"
	"fmt"
	"math"
	"reflect"
	"strings"

	"github.com/fxamacker/cbor/v2"
)

// The wire form is CBOR, with every conversion turned off. Unlike gob it keeps
// the sign of zero and tells nil from empty, and its arrays can be split and
// joined without knowing their elements' type, which is all that a shuffle does.
var (
	encoder = must(cbor.EncOptions{
		Sort:          cbor.SortBytewiseLexical,
		ShortestFloat: cbor.ShortestFloatNone,
		NaNConvert:    cbor.NaNConvertNone,
		InfConvert:    cbor.InfConvertNone,
		Time:          cbor.TimeRFC3339Nano,
	}.EncMode())
	decoder = must(cbor.DecOptions{
		MaxNestedLevels:   math.MaxUint16,
		MaxArrayElements:  math.MaxInt32,
		MaxMapPairs:       math.MaxInt32,
		UTF8:              cbor.UTF8DecodeInvalid,
		FieldNameMatching: cbor.FieldNameMatchingCaseSensitive,
	}.DecMode())
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// encode returns the wire form of value, whose declared type is t.
func encode(t reflect.Type, value any) ([]byte, error) {
	if err := checkLossless(t, map[reflect.Type]bool{}); err != nil {
		return nil, fmt.Errorf("%v cannot cross a network: %w", t, err)
	}
	return encoder.Marshal(value)
}

func decode(t reflect.Type, data []byte) (any, error) {
	value := reflect.New(t)
	if err := decoder.Unmarshal(data, value.Interface()); err != nil {
		return nil, fmt.Errorf("decoding %v: %w", t, err)
	}
	return value.Elem().Interface(), nil
}

// checkLossless refuses a type of which the encoder would drop or change a part.
// Unexported fields beside exported ones are taken to be derived from those.
func checkLossless(t reflect.Type, seen map[reflect.Type]bool) error {
	if seen[t] || reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.BinaryMarshaler]()) {
		return nil
	}
	seen[t] = true
	switch t.Kind() {
	case reflect.Interface, reflect.Func, reflect.Chan, reflect.UnsafePointer, reflect.Complex64, reflect.Complex128:
		return fmt.Errorf("%v has no wire form", t)
	case reflect.Map:
		if err := checkLossless(t.Key(), seen); err != nil {
			return err
		}
		fallthrough
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return checkLossless(t.Elem(), seen)
	case reflect.Struct:
		names := map[string]bool{}
		if err := checkFields(t, names, seen); err != nil {
			return err
		}
		if len(names) == 0 && t.NumField() > 0 {
			return fmt.Errorf("%v has no exported field", t)
		}
	}
	return nil
}

// checkFields checks a struct's fields. The encoder lifts those of an embedded
// struct into its parent, so names holds the ones that are taken.
func checkFields(t reflect.Type, names map[string]bool, seen map[reflect.Type]bool) error {
	for field := range t.Fields() {
		tag := field.Tag.Get("cbor")
		if tag == "" {
			tag = field.Tag.Get("json")
		}
		name, options, _ := strings.Cut(tag, ",")
		if field.Anonymous && name == "" && field.Type.Kind() == reflect.Struct {
			if err := checkFields(field.Type, names, seen); err != nil {
				return err
			}
			continue
		}
		if name == "" {
			name = field.Name
		}
		switch {
		case !field.IsExported():
			continue
		case tag == "-" || strings.Contains(options, "omit"):
			return fmt.Errorf("the tag of field %s of %v leaves values out: add the tag cbor:%q", field.Name, t, field.Name)
		case names[name] || field.Anonymous && field.Type.Kind() == reflect.Pointer && tag == "":
			return fmt.Errorf("field %s of %v could hide another: give it a name of its own", field.Name, t)
		}
		names[name] = true
		if err := checkLossless(field.Type, seen); err != nil {
			return err
		}
	}
	return nil
}
