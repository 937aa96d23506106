package document

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Flaw is the way in which a value does not fit its type.
type Flaw int

// The flaws that Decode finds.
const (
	UnknownField Flaw = iota // it was left out
	RepeatedKey              // the last value was taken
	Misquoted                // "1000" for 1000, or the reverse; what was meant was taken
	WrongType                // it was left out
)

// Fault is a value that the API server would refuse or drop.
type Fault struct {
	Flaw   Flaw
	Path   []*Node // from below the decoded node down to the value
	Wanted string  // for Misquoted and WrongType: "a whole number"
	// Fields are, for UnknownField, the names that the mapping may have.
	Fields []string
}

// Node returns the value at fault.
func (f Fault) Node() *Node { return f.Path[len(f.Path)-1] }

// Decode fills target, a pointer to a Kubernetes type, by its json tags. Unlike
// encoding/json it matches names exactly, as the API server does, and goes on
// after a fault, so that each can be reported with its line.
func Decode[T any](n *Node, target *T) []Fault {
	if n == nil {
		return nil
	}
	d := decoder{path: append(make([]*Node, 0, 16), n)}
	d.decode(n, reflect.ValueOf(target).Elem())
	return d.faults
}

type decoder struct {
	path   []*Node
	faults []Fault
}

func (d *decoder) report(fault Fault) {
	fault.Path = append(fault.Path, d.path[min(1, len(d.path)-1):]...)
	d.faults = append(d.faults, fault)
}

func (d *decoder) wrong(wanted string) bool {
	d.report(Fault{Flaw: WrongType, Wanted: wanted})
	return false
}

// decode reports whether it set v.
func (d *decoder) decode(n *Node, v reflect.Value) bool {
	if n.Kind == Null {
		return false
	}
	if v.Kind() == reflect.Pointer {
		fresh := reflect.New(v.Type().Elem())
		ok := d.decode(n, fresh.Elem())
		if ok {
			v.Set(fresh)
		}
		return ok
	}
	switch v.Kind() {
	case reflect.Struct:
		if custom, ok := v.Addr().Interface().(json.Unmarshaler); ok {
			return custom.UnmarshalJSON(n.JSON()) == nil || d.wrong("a valid "+v.Type().Name())
		}
		return d.structure(n, v)
	case reflect.Map:
		return d.mapping(n, v)
	case reflect.Slice:
		return d.list(n, v)
	default:
		return d.scalar(n, v)
	}
}

func (d *decoder) enter(child *Node) {
	d.path = append(d.path, child)
	if child.Repeated != Once {
		d.report(Fault{Flaw: RepeatedKey})
	}
}

func (d *decoder) leave() { d.path = d.path[:len(d.path)-1] }

func (d *decoder) structure(n *Node, v reflect.Value) bool {
	if n.Kind != Mapping {
		return d.wrong("a mapping")
	}
	fields := fieldsOf(v.Type())
	for i := range n.Children {
		child := &n.Children[i]
		d.enter(child)
		if index, ok := fields[child.Key]; ok {
			d.decode(child, v.FieldByIndex(index))
		} else {
			d.report(Fault{Flaw: UnknownField, Fields: slices.Sorted(maps.Keys(fields))})
		}
		d.leave()
	}
	return true
}

func (d *decoder) mapping(n *Node, v reflect.Value) bool {
	if n.Kind != Mapping {
		return d.wrong("a mapping")
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(n.Children)))
	for i := range n.Children {
		child, value := &n.Children[i], reflect.New(v.Type().Elem()).Elem()
		d.enter(child)
		if d.decode(child, value) || child.Kind == Null {
			v.SetMapIndex(reflect.ValueOf(child.Key).Convert(v.Type().Key()), value)
		}
		d.leave()
	}
	return true
}

func (d *decoder) list(n *Node, v reflect.Value) bool {
	if v.Type().Elem().Kind() == reflect.Uint8 {
		content, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil || n.Kind != String {
			return d.wrong("base64")
		}
		v.SetBytes(content)
		return true
	}
	if n.Kind != List {
		return d.wrong("a list")
	}
	v.Set(reflect.MakeSlice(v.Type(), len(n.Children), len(n.Children)))
	for i := range n.Children {
		d.enter(&n.Children[i])
		d.decode(&n.Children[i], v.Index(i))
		d.leave()
	}
	return true
}

func (d *decoder) scalar(n *Node, v reflect.Value) bool {
	kind, wanted := String, "a string"
	switch {
	case v.Kind() == reflect.Bool:
		kind, wanted = Bool, "true or false"
		if n.Value != "true" && n.Value != "false" {
			return d.wrong(wanted)
		}
		v.SetBool(n.Value == "true")
	case v.CanInt():
		kind, wanted = Number, "a whole number"
		number, err := strconv.ParseInt(strings.TrimSuffix(n.Value, ".0"), 10, v.Type().Bits())
		if err != nil {
			return d.wrong(wanted)
		}
		v.SetInt(number)
	case v.Kind() == reflect.String && n.IsScalar():
		v.SetString(n.Value)
	default:
		return d.wrong(wanted)
	}
	if n.Kind != kind {
		d.report(Fault{Flaw: Misquoted, Wanted: wanted})
	}
	return true
}

var knownFields sync.Map // reflect.Type to map[string][]int

// fieldsOf returns the index of each field of a struct by its name in JSON.
func fieldsOf(t reflect.Type) map[string][]int {
	if fields, ok := knownFields.Load(t); ok {
		return fields.(map[string][]int)
	}
	fields := map[string][]int{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case name == "" && field.Anonymous:
			for inner, index := range fieldsOf(field.Type) {
				fields[inner] = slices.Concat(field.Index, index)
			}
		case name != "" && name != "-":
			fields[name] = field.Index
		}
	}
	knownFields.Store(t, fields)
	return fields
}
