package result

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/sccfit/sccfit/internal/memo"
)

// FieldOp is the kind of a FieldEdit.
type FieldOp string

// The edits to a field.
const (
	SetField    FieldOp = "set"    // creates the mappings above it where they are missing
	RemoveField FieldOp = "remove" // and a mapping above it that is left empty
	AppendItem  FieldOp = "append" // creates the list where it is missing
)

// FieldEdit is one change to a workload's pod template.
type FieldEdit struct {
	Op    FieldOp         `json:"op"`
	Path  Path            `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// ApplyEdits makes edits to a pod template. A remedy is judged on what this
// makes of its Fields, so what was proved is what the writers are given.
func ApplyEdits(template *corev1.PodTemplateSpec, edits []FieldEdit) error {
	for _, edit := range edits {
		if err := edit.apply(reflect.ValueOf(template).Elem(), edit.Path); err != nil {
			return fmt.Errorf("%s %s: %w", edit.Op, edit.Path, err)
		}
	}
	return nil
}

// apply follows the rest of the edit's path from a value.
func (e FieldEdit) apply(at reflect.Value, rest Path) error {
	switch {
	case len(rest) == 0:
		return e.applyHere(at)
	case at.IsZero() && e.Op == RemoveField:
		return nil
	case at.Kind() == reflect.Map:
		return e.applyToEntry(at, rest)
	case at.Kind() == reflect.Pointer:
		if at.IsNil() {
			at.Set(reflect.New(at.Type().Elem()))
		}
		return e.apply(at.Elem(), rest)
	}
	member := memberOf(at, rest[0].Key)
	switch {
	case !member.IsValid():
		return fmt.Errorf("there is no field %s", rest[0].Key)
	case rest[0].Name != "":
		return e.applyToItem(member, rest[0].Name, rest[1:])
	}
	return e.apply(member, rest[1:])
}

func (e FieldEdit) applyHere(at reflect.Value) error {
	if e.Op == AppendItem {
		at.Set(reflect.Append(at, reflect.Zero(at.Type().Elem())))
		at = at.Index(at.Len() - 1)
	}
	if at.SetZero(); e.Op == RemoveField {
		return nil
	}
	return json.Unmarshal(e.Value, at.Addr().Interface())
}

func (e FieldEdit) applyToEntry(mapping reflect.Value, rest Path) error {
	key, value := reflect.ValueOf(rest[0].Key).Convert(mapping.Type().Key()), reflect.New(mapping.Type().Elem()).Elem()
	if e.Op == RemoveField {
		mapping.SetMapIndex(key, reflect.Value{})
		return nil
	}
	if mapping.IsNil() {
		mapping.Set(reflect.MakeMap(mapping.Type()))
	}
	err := e.apply(value, rest[1:])
	mapping.SetMapIndex(key, value)
	return err
}

func (e FieldEdit) applyToItem(list reflect.Value, name string, rest Path) error {
	for i := range list.Len() {
		switch {
		case memberOf(list.Index(i), "name").String() != name:
		case len(rest) == 0 && e.Op == RemoveField:
			list.Set(reflect.AppendSlice(list.Slice(0, i), list.Slice(i+1, list.Len())))
			return nil
		default:
			return e.apply(list.Index(i), rest)
		}
	}
	switch {
	case e.Op == RemoveField:
		return nil
	case len(rest) > 0:
		return fmt.Errorf("there is no item %s", name)
	}
	return FieldEdit{Op: AppendItem, Value: e.Value}.applyHere(list)
}

// memberOf returns the field of a struct that has the key in JSON, or the zero Value.
func memberOf(object reflect.Value, key string) reflect.Value {
	index := members.Get(member{object.Type(), key}, func() []int { return indexOf(object.Type(), key) })
	if index == nil {
		return reflect.Value{}
	}
	return object.FieldByIndex(index)
}

type member struct {
	of  reflect.Type
	key string
}

var members memo.Map[member, []int]

func indexOf(object reflect.Type, key string) []int {
	if object.Kind() != reflect.Struct {
		return nil
	}
	for field := range object.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name {
		case key:
			return field.Index
		case "":
			if inlined := indexOf(field.Type, key); inlined != nil {
				return slices.Concat(field.Index, inlined)
			}
		}
	}
	return nil
}
