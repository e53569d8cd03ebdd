package tools

import (
	"fmt"
	"strings"
)

// Reference returns docs/tools.md.
func Reference() string {
	var page strings.Builder
	page.WriteString("# Tool reference\n\nThis page is generated from the tools' declarations by `make docs`.\n" +
		"[How the tools behave](behaviour.md) covers selectors, checks, waiting, replies and limits.\n\n" +
		"`tab` is a tab's id, and defaults to the session's current tab.\n")
	for _, t := range declared() {
		fmt.Fprintf(&page, "\n## %s\n\n%s", t.name, t.description)
		if t.readOnly {
			page.WriteString(" Read-only.")
		}
		page.WriteString("\n")
		if len(t.arguments) > 0 {
			page.WriteString("\n| Argument | Type | Notes |\n|---|---|---|\n")
			writeArguments(&page, "", t.arguments)
		}
	}
	return page.String()
}

func writeArguments(page *strings.Builder, prefix string, arguments []argument) {
	for _, a := range arguments {
		kind, notes := a.kind, []string{}
		if a.item != nil {
			kind = "array of " + a.item.kind + "s"
		}
		if a.required {
			notes = append(notes, "Required.")
		}
		if a.choices != nil {
			notes = append(notes, "One of "+strings.Join(a.choices, ", ")+".")
		}
		if a.doc != "" {
			notes = append(notes, a.doc)
		}
		fmt.Fprintf(page, "| `%s%s` | %s | %s |\n", prefix, a.name, kind, strings.Join(notes, " "))
		if a.item != nil {
			writeArguments(page, a.name+"[].", a.item.fields)
		}
	}
}
