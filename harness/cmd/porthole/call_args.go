package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"porthole/harness/api"
	"porthole/vsockmcp"
)

const toolPrefix = "browser_"

var (
	toolWord     = regexp.MustCompile(`^[A-Za-z][\w-]*$`)
	argumentWord = regexp.MustCompile(`(?s)^([A-Za-z]\w*)=(.*)$`)
)

func toolName(word string) string {
	return toolPrefix + strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(word), "-", "_"), toolPrefix)
}

// parseCalls reads every call before any is made, so that a slip in the last
// does not leave a script half done.
func parseCalls(words []string, stdin io.Reader) ([]api.CallRequest, error) {
	if len(words) == 0 || !toolWord.MatchString(words[0]) {
		return nil, errors.New("name a tool first, such as: porthole call navigate url=localhost:3000")
	}
	var calls []api.CallRequest
	for len(words) > 0 {
		end := 1
		for end < len(words) && !toolWord.MatchString(words[end]) {
			end++
		}
		tool := toolName(words[0])
		if _, err := findTool(tool); err != nil {
			return nil, err
		}
		arguments, err := parseArguments(tool, words[1:end], stdin)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", tool, err)
		}
		calls = append(calls, api.CallRequest{Tool: tool, Arguments: arguments})
		words = words[end:]
	}
	return calls, nil
}

func parseArguments(tool string, words []string, stdin io.Reader) (json.RawMessage, error) {
	if len(words) == 1 && words[0] == "-" {
		text, err := io.ReadAll(io.LimitReader(stdin, vsockmcp.MaxMessage))
		if err != nil {
			return nil, err
		}
		return parseObject(text)
	}
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return parseObject([]byte(words[0]))
	}
	arguments := map[string]any{}
	for _, word := range words {
		match := argumentWord.FindStringSubmatch(word)
		if match == nil {
			return nil, fmt.Errorf("%.60q is not KEY=VALUE, nor one quoted JSON object. `porthole tools %s` lists the keys", word, tool)
		}
		key, value := match[1], match[2]
		earlier, repeated := arguments[key]
		switch list, _ := earlier.([]any); {
		case takesList(tool, key):
			arguments[key] = append(list, listItems(value)...)
		case repeated:
			return nil, fmt.Errorf("%s is given twice", key)
		default:
			arguments[key] = value // the tools take "5" for 5 and "true" for true
		}
	}
	return json.Marshal(arguments)
}

func parseObject(text []byte) (json.RawMessage, error) {
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	if err := json.Unmarshal(text, new(map[string]json.RawMessage)); err != nil {
		return nil, fmt.Errorf(`the arguments are not a JSON object (%w). Quote one like '{"url": "localhost:3000"}', or write url=localhost:3000`, err)
	}
	return text, nil
}

// listItems reads a JSON array, or else one item. Repeating the key gives more.
func listItems(value string) []any {
	var items []any
	if json.Unmarshal([]byte(value), &items) == nil {
		return items
	}
	return []any{value}
}

func savesImage(call api.CallRequest) bool {
	var arguments struct{ Path string }
	return json.Unmarshal(call.Arguments, &arguments) == nil && arguments.Path != ""
}
