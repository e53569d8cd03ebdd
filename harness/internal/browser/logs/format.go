package logs

import (
	"cmp"
	"strings"

	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// formatArguments prints a console call as DevTools does. V8 has already converted the arguments of %d, %i and %f.
func formatArguments(arguments []*runtime.RemoteObject) string {
	var parts []string
	if len(arguments) > 1 && arguments[0].Type == "string" {
		var first string
		first, arguments = substitute(formatValue(arguments[0]), arguments[1:])
		parts = append(parts, first)
	}
	for _, argument := range arguments[:min(len(arguments), maxTextBytes)] {
		parts = append(parts, kept(formatValue(argument), maxTextBytes))
	}
	return strings.Join(parts, " ")
}

func substitute(format string, arguments []*runtime.RemoteObject) (formatted string, unused []*runtime.RemoteObject) {
	var out strings.Builder
	for out.Len() <= maxTextBytes {
		before, after, found := strings.Cut(format, "%")
		if !found || after == "" {
			break
		}
		out.WriteString(before)
		format = after[1:]
		switch verb := after[0]; {
		case verb == '%':
			out.WriteByte('%')
		case len(arguments) == 0 || strings.IndexByte("sdifoOc", verb) < 0:
			out.WriteByte('%')
			format = after
		case verb == 'c':
			arguments = arguments[1:]
		default:
			out.WriteString(formatValue(arguments[0]))
			arguments = arguments[1:]
		}
	}
	return out.String() + format, arguments
}

func formatValue(value *runtime.RemoteObject) string {
	switch {
	case value.Type == "string":
		var s string
		_ = cdp.Decode(value.Value, &s) // Anything else prints as empty.
		return s
	case value.Subtype == "error":
		return withoutStack(value.Description)
	case value.Type == "function":
		return "ƒ " + text.Clip(strings.TrimPrefix(value.Description, "function "), 60)
	case value.Preview != nil:
		return formatPreview(value.Preview)
	}
	return cmp.Or(value.Description, string(value.UnserializableValue), string(value.Value), string(value.Type))
}

func withoutStack(description string) string {
	message, _, _ := strings.Cut(description, "\n    at ")
	return message
}

func formatPreview(preview *runtime.ObjectPreview) string {
	switch {
	case preview.Type == "string":
		return text.Quote(preview.Description, maxWordBytes)
	case preview.Type != "object", preview.Subtype == "node", preview.Subtype == "date",
		preview.Subtype == "regexp", preview.Subtype == "error", preview.Subtype == "null":
		return withoutStack(preview.Description)
	}
	isList := preview.Subtype == "array" || preview.Subtype == "typedarray"
	items := previewItems(preview, isList)
	if preview.Overflow {
		items = append(items, "…")
	}
	name, inside := preview.Description+" ", strings.Join(items, ", ")
	if name == "Object " || strings.HasPrefix(name, "Array(") && !preview.Overflow {
		name = ""
	}
	if isList {
		return name + "[" + inside + "]"
	}
	return name + "{" + inside + "}"
}

func previewItems(preview *runtime.ObjectPreview, isList bool) (items []string) {
	for _, entry := range preview.Entries {
		item := formatPreview(entry.Value)
		if entry.Key != nil {
			item = formatPreview(entry.Key) + " => " + item
		}
		items = append(items, item)
	}
	if items != nil {
		return items
	}
	for _, property := range preview.Properties {
		switch {
		case isList && strings.Trim(property.Name, "0123456789") == "":
			items = append(items, formatProperty(property))
		case preview.Subtype != "typedarray":
			items = append(items, property.Name+": "+formatProperty(property))
		}
	}
	return items
}

func formatProperty(property *runtime.PropertyPreview) string {
	switch {
	case property.ValuePreview != nil:
		return formatPreview(property.ValuePreview)
	case property.Type == "string":
		return text.Quote(property.Value, 2*maxWordBytes)
	case property.Type == "function":
		return "ƒ"
	case property.Type == "accessor":
		return "(…)"
	case property.Value == "Object":
		return "{…}"
	}
	return withoutStack(property.Value)
}
