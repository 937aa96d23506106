package memo

import (
	"crypto/sha256"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Digest stands for a value that cannot be a key itself, since it holds slices, maps or pointers.
type Digest [sha256.Size]byte

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// DigestOf is the same for two values of a type only if all their fields, at any depth, are equal. The value may
// hold no function or interface, and only maps with string keys. It is much faster than hashing JSON.
func DigestOf[T any](value *T) Digest {
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	*buffer = appendValue((*buffer)[:0], reflect.ValueOf(value))
	return sha256.Sum256(*buffer)
}

func appendValue(data []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case kind == reflect.String:
		return append(appendCount(data, v.Len()), v.String()...)
	case kind == reflect.Bool && v.Bool():
		return append(data, 1)
	case kind == reflect.Bool, kind == reflect.Pointer && v.IsNil():
		return append(data, 0)
	case kind == reflect.Pointer:
		return appendValue(append(data, 1), v.Elem())
	case v.CanInt():
		return binary.AppendVarint(data, v.Int())
	case v.CanUint():
		return binary.AppendUvarint(data, v.Uint())
	case kind == reflect.Struct:
		for i := range v.NumField() { //nolint:modernize // Fields would describe each field too, which is slow
			data = appendValue(data, v.Field(i))
		}
		return data
	case kind == reflect.Map:
		return appendMap(appendLength(data, v), v)
	case kind == reflect.Slice:
		data = appendLength(data, v)
	}
	// What is left is a slice or an array. Any other kind panics here.
	if v.Type().Elem().Kind() == reflect.Uint8 {
		return append(data, v.Bytes()...)
	}
	for i := range v.Len() {
		data = appendValue(data, v.Index(i))
	}
	return data
}

func appendCount(data []byte, count int) []byte { return binary.AppendVarint(data, int64(count)) }

// appendLength tells nil from empty.
func appendLength(data []byte, v reflect.Value) []byte {
	if v.IsNil() {
		return appendCount(data, -1)
	}
	return appendCount(data, v.Len())
}

func appendMap(data []byte, v reflect.Value) []byte {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, key := range keys {
		data = appendValue(appendValue(data, key), v.MapIndex(key))
	}
	return data
}
