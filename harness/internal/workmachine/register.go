package workmachine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"github.com/BurntSushi/toml"

	"porthole/harness/internal/farend"
	"porthole/images/guest"
	"porthole/vsockmcp"
)

const (
	serverName = "browser"
	shimPath   = guest.MetaDir + "/" + vsockmcp.ShimName
	maxConfig  = 32 << 20
)

// register adds the shim to each agent's configuration in the machine's home.
// An entry of that name is the user's, and stays. The home's content is the
// machine's, so no link in it is followed out of it.
func register(home string) error {
	files := farend.Folder{Dir: home}
	return errors.Join(
		edit(files, ".claude.json", addToJSON),
		edit(files, ".codex/config.toml", addToTOML),
		edit(files, ".gemini/settings.json", addToJSON),
	)
}

// edit replaces a file, which may be absent, unless change returns nil.
func edit(files farend.Files, name string, change func([]byte) ([]byte, error)) error {
	ctx := context.Background()
	var content []byte
	file, err := files.Open(ctx, name)
	if err == nil {
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, maxConfig))
	}
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case len(content) == maxConfig:
		return fmt.Errorf("%s is larger than %d MiB", name, maxConfig>>20)
	}
	changed, err := change(content)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if changed == nil {
		return nil
	}
	return files.Create(ctx, name, true, bytes.NewReader(changed))
}

// addToJSON serves Claude Code and Gemini CLI, whose formats agree.
func addToJSON(content []byte) ([]byte, error) {
	config, err := jsonObject(bytes.TrimPrefix(content, []byte("\ufeff")))
	if err != nil {
		return nil, err
	}
	servers, err := jsonObject(config["mcpServers"])
	if err != nil || servers[serverName] != nil {
		return nil, err
	}
	servers[serverName] = fmt.Appendf(nil, `{"command": "python3", "args": [%q]}`, shimPath)
	if config["mcpServers"], err = json.Marshal(servers); err != nil {
		return nil, err
	}
	return json.MarshalIndent(config, "", "  ")
}

// jsonObject takes blank text, like null, for an empty object.
func jsonObject(text []byte) (object map[string]json.RawMessage, err error) {
	if len(bytes.TrimSpace(text)) > 0 {
		err = json.Unmarshal(text, &object)
	}
	if object == nil {
		object = map[string]json.RawMessage{}
	}
	return object, err
}

// addToTOML serves Codex. It appends, so that the user's comments stay.
func addToTOML(content []byte) ([]byte, error) {
	var config struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal(content, &config); err != nil || config.Servers[serverName] != nil {
		return nil, err
	}
	content = fmt.Appendf(content, "\n[mcp_servers.%s]\ncommand = \"python3\"\nargs = [%q]\n", serverName, shimPath)
	return content, toml.Unmarshal(content, &config)
}
