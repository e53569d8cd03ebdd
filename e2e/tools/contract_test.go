package tools_test

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var lanAddress = regexp.MustCompile(`192\.168\.\d+\.\d+`)

// signatures gives each tool's arguments, beside `tab`. A star marks a required one.
var signatures = map[string]string{
	"navigate": "url* ports", "new_tab": "url", "list_tabs": "", "activate_tab": "id*", "close_tab": "id*",
	"back": "", "forward": "", "reload": "", "screenshot": "fullPage selector offset path", "evaluate": "expression*",
	"get_text": "selector offset", "get_html": "selector offset", "get_links": "selector offset",
	"click": "selector* button count modifiers", "fill": "selector* value", "type": "selector* text clear submit",
	"press_key": "key*", "wait_for": "selector text gone timeout",
	"network": "hostname method status urlPattern limit format id", "network_summary": "", "clear_network": "",
	"console": "level clear", "pick_element": "", "snapshot": "selector offset", "hover": "selector*",
	"drag": "selector* to*", "scroll": "selector x y", "upload": "selector* paths*", "download": "name* path",
	"dialog": "accept* text", "emulate": "device width height colorScheme network reset", "inspect": "selector*",
	"steps": "steps*", "ask_human": "message*",
}

func expectPlainSchema(path string, schema map[string]any) {
	GinkgoHelper()
	for _, keyword := range []string{"$ref", "$schema", "$defs", "anyOf", "oneOf", "allOf"} {
		Expect(schema).NotTo(HaveKey(keyword), path)
	}
	Expect(schema["type"]).To(BeAssignableToTypeOf(""), "%s has no single type", path)
	switch schema["type"] {
	case "object":
		Expect(schema).To(HaveKey("properties"), path)
		for name, property := range schema["properties"].(map[string]any) {
			expectPlainSchema(path+"."+name, property.(map[string]any))
		}
	case "array":
		expectPlainSchema(path+"[]", schema["items"].(map[string]any))
	}
}

var _ = Describe("The tool list", func() {
	var tools map[string]*mcp.Tool

	BeforeEach(func(ctx SpecContext) {
		list, err := agent.Session.ListTools(ctx, nil)
		Expect(err).NotTo(HaveOccurred())
		tools = map[string]*mcp.Tool{}
		for _, tool := range list.Tools {
			tools[strings.TrimPrefix(tool.Name, "browser_")] = tool
		}
	})

	It("has the 34 tools, with their arguments", func() {
		Expect(slices.Sorted(maps.Keys(tools))).To(Equal(slices.Sorted(maps.Keys(signatures))))
		for name, tool := range tools {
			schema := tool.InputSchema.(map[string]any)
			required, _ := schema["required"].([]any)
			var listed []string
			for argument := range schema["properties"].(map[string]any) {
				if slices.Contains(required, any(argument)) {
					argument += "*"
				}
				listed = append(listed, argument)
			}
			Expect(listed).To(ContainElements(strings.Fields(signatures[name])), name)
			Expect(tool.Description).NotTo(BeEmpty(), name)
		}
	})

	It("takes at most 13,000 bytes, and the instructions under 2 KB", func() {
		encoded, err := json.Marshal(slices.Collect(maps.Values(tools)))
		Expect(err).NotTo(HaveOccurred())
		Expect(len(encoded)).To(BeNumerically("<=", 13_000))
		instructions := agent.Session.InitializeResult().Instructions
		Expect(len(instructions)).To(BeNumerically("<", 2000))
		Expect(instructions).To(MatchRegexp(lanAddress.String()))
	})

	It("has schemas that every model API accepts", func() {
		for name, tool := range tools {
			expectPlainSchema(name, tool.InputSchema.(map[string]any))
			Expect(tool.OutputSchema).To(BeNil(), name)
		}
	})

	It("marks the tools that only read", func() {
		readOnly := func(name string) bool { return tools[name].Annotations != nil && tools[name].Annotations.ReadOnlyHint }
		for _, name := range []string{"snapshot", "get_text", "get_html", "get_links", "list_tabs", "network", "inspect", "wait_for"} {
			Expect(readOnly(name)).To(BeTrue(), name)
		}
		for _, name := range []string{"navigate", "click", "fill", "evaluate", "upload", "download", "steps", "close_tab"} {
			Expect(readOnly(name)).To(BeFalse(), name)
		}
	})
})

var _ = Describe("Arguments", func() {
	It("accepts numbers and booleans written as strings", func() {
		site := visit(`<button ondblclick="tell('twice')">Open</button><input id=q value=old onchange="tell(value)">`)
		agent.Do("browser_click", args{"selector": "button", "count": "2"})
		agent.Do("browser_type", args{"selector": "#q", "text": "new", "clear": "true", "submit": "true"})
		hearsOnly(site, "twice", "new")
	})

	It("answers in content blocks only", func() {
		Expect(agent.Call("browser_list_tabs", nil).Result.StructuredContent).To(BeNil())
	})

	DescribeTable("names what is wrong, and does nothing",
		func(tool string, given args, facts ...string) {
			site := visit(save)
			Expect(agent.Fails(tool, given)).To(says(facts...))
			agent.Click("#save")
			hearsOnly(site, "saved")
		},
		Entry("an unknown argument", "browser_click", args{"selector": "#save", "force": true}, "force", "selector", "modifiers"),
		Entry("a missing argument", "browser_click", args{}, "selector"),
		Entry("an empty selector", "browser_click", args{"selector": " "}, "selector"),
		Entry("a wrong type", "browser_click", args{"selector": "#save", "count": "many"}, "count"),
		Entry("a count below one", "browser_click", args{"selector": "#save", "count": -1}, "count"),
		Entry("an unknown button", "browser_click", args{"selector": "#save", "button": "fourth"}, "fourth", "right"),
		Entry("an unknown modifier", "browser_click", args{"selector": "#save", "modifiers": []string{"Hyperspace"}}, "Hyperspace"),
		Entry("an unknown tab", "browser_click", args{"selector": "#save", "tab": "9999"}, "9999"),
		Entry("a selector that does not parse", "browser_click", args{"selector": "button[["}, "button[["),
		Entry("a ref that never was", "browser_click", args{"selector": "@e99999999"}, "@e99999999"),
		Entry("half a point", "browser_click", args{"selector": "xy=12"}, "xy="),
		Entry("a point outside the page", "browser_click", args{"selector": "xy=5000,5000"}, "5000"),
		Entry("a wait for nothing", "browser_wait_for", args{}, "selector", "text"),
		Entry("a negative offset", "browser_get_text", args{"offset": -5}, "offset"),
	)
})
