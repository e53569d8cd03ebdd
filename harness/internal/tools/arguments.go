package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"porthole/harness/internal/text"
)

// argument is one property of a tool's schema.
type argument struct {
	name, doc string
	kind      string // A JSON Schema type.
	required  bool
	choices   []string
	item      *argument  // Of an array.
	fields    []argument // Of an object.
}

func argumentsOf(structure reflect.Type) (all []argument) {
	var embedded []argument
	for field := range structure.Fields() {
		if field.Anonymous {
			embedded = append(embedded, argumentsOf(field.Type)...)
			continue
		}
		a := argumentOf(field.Type)
		a.name, a.doc = field.Tag.Get("json"), field.Tag.Get("doc")
		_, a.required = field.Tag.Lookup("need")
		if choices := field.Tag.Get("enum"); choices != "" {
			a.choices = strings.Split(choices, ",")
		}
		all = append(all, a)
	}
	return append(all, embedded...)
}

func argumentOf(t reflect.Type) argument {
	switch t.Kind() {
	case reflect.Pointer:
		return argumentOf(t.Elem())
	case reflect.Slice:
		return argument{kind: "array", item: new(argumentOf(t.Elem()))}
	case reflect.Struct:
		return argument{kind: "object", fields: argumentsOf(t)}
	case reflect.Bool:
		return argument{kind: "boolean"}
	case reflect.Int:
		return argument{kind: "integer"}
	case reflect.Float64:
		return argument{kind: "number"}
	default:
		return argument{kind: "string"}
	}
}

// schemaOf keeps to the part of JSON Schema that every model API accepts.
func schemaOf(fields []argument) map[string]any {
	return argument{kind: "object", fields: fields}.schema()
}

func (a argument) schema() map[string]any {
	schema := map[string]any{"type": a.kind}
	if a.doc != "" {
		schema["description"] = a.doc
	}
	if a.choices != nil {
		schema["enum"] = a.choices
	}
	if a.item != nil {
		schema["items"] = a.item.schema()
	}
	if a.kind != "object" {
		return schema
	}
	properties, required := map[string]any{}, []string{}
	for _, field := range a.fields {
		if properties[field.name] = field.schema(); field.required {
			required = append(required, field.name)
		}
	}
	if schema["properties"] = properties; len(required) > 0 {
		schema["required"] = required
	}
	return schema
}

func parseJSON(raw []byte) (value any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// decode checks the arguments of a call, and stores them in a struct.
func decode(tool string, fields []argument, raw json.RawMessage, into any) error {
	given, _ := parseJSON(raw) // No arguments are an empty object.
	if given == nil {
		given = map[string]any{}
	}
	checked, err := argument{kind: "object", fields: fields}.coerce(tool, given)
	if err != nil {
		return err
	}
	if raw, err = json.Marshal(checked); err != nil {
		return err
	}
	return json.Unmarshal(raw, into)
}

// coerce accepts a value in the forms that models and shells give it: "5" for 5, "true" for true, one item for a list.
func (a argument) coerce(name string, given any) (any, error) {
	if written, is := given.(string); is && (a.kind == "array" || a.kind == "object") {
		if parsed, err := parseJSON([]byte(written)); err == nil && json.Valid([]byte(written)) && strings.ContainsAny(written, "[{") {
			given = parsed
		}
	}
	switch given := given.(type) {
	case map[string]any:
		if a.kind == "object" {
			return a.coerceObject(name, given)
		}
	case []any:
		if a.kind == "array" {
			return a.coerceList(name, given)
		}
	case nil:
	default:
		if value, fits := a.coerceScalar(fmt.Sprint(given)); fits {
			return value, nil
		}
		if a.kind == "array" {
			return a.coerceList(name, a.split(fmt.Sprint(given)))
		}
	}
	wanted := map[string]string{"integer": "a whole number", "boolean": "true or false", "array": "an array", "object": "an object"}[a.kind]
	if wanted == "" {
		wanted = "a " + a.kind
	}
	if a.choices != nil {
		wanted = "one of " + strings.Join(a.choices, ", ")
	}
	shown, _ := json.Marshal(given)
	return nil, fmt.Errorf("%s must be %s, not %s.", name, wanted, text.Clip(string(shown), 100))
}

func (a argument) split(written string) (items []any) {
	if a.item.kind != "integer" {
		return []any{written}
	}
	for item := range strings.SplitSeq(written, ",") {
		items = append(items, item)
	}
	return items
}

func (a argument) coerceScalar(written string) (value any, fits bool) {
	bare := strings.ToLower(strings.TrimSpace(written))
	switch a.kind {
	case "string":
		if at := slices.IndexFunc(a.choices, func(choice string) bool { return strings.EqualFold(choice, bare) }); at >= 0 {
			return a.choices[at], true
		}
		return written, a.choices == nil
	case "boolean":
		return bare == "true", bare == "true" || bare == "false"
	case "integer", "number":
		number, err := strconv.ParseFloat(bare, 64)
		return number, err == nil && math.Abs(number) < 1e15 && (a.kind == "number" || number == math.Trunc(number))
	}
	return nil, false
}

func (a argument) coerceList(name string, given []any) (any, error) {
	items := make([]any, len(given))
	for i, item := range given {
		var err error
		if items[i], err = a.item.coerce(fmt.Sprintf("%s[%d]", name, i), item); err != nil {
			return nil, err
		}
	}
	return items, nil
}

func (a argument) coerceObject(name string, given map[string]any) (any, error) {
	var known []string
	for _, field := range a.fields {
		known = append(known, field.name)
	}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if len(known) == 0 {
			return nil, fmt.Errorf("%s has no argument %s. It takes none.", name, text.Quote(key, 60))
		}
		if !slices.Contains(known, key) {
			return nil, fmt.Errorf("%s has no argument %s. It takes %s.", name, text.Quote(key, 60), strings.Join(known, ", "))
		}
	}
	checked := map[string]any{}
	for _, field := range a.fields {
		var err error
		if value := given[field.name]; value != nil {
			checked[field.name], err = field.coerce(field.name, value)
		} else if field.required {
			err = fmt.Errorf("%s needs the argument %s.", name, field.name)
		}
		if err != nil {
			return nil, err
		}
	}
	return checked, nil
}
