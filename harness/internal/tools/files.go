package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"porthole/harness/internal/text"
)

const maxUploads = 100

type uploadArguments struct {
	Selector string   `json:"selector" need:""`
	Paths    []string `json:"paths" need:""`
	onTab
}

type downloadArguments struct {
	Name string `json:"name" need:""`
	Path string `json:"path"`
}

func fileTools() []tool {
	return []tool{
		tabTool("browser_upload", "Give workspace files to a file input or a button that opens a chooser.", upload),
		plainTool("browser_download", "Copy a finished download into the workspace.", download),
	}
}

func upload(ctx context.Context, c *call, in uploadArguments) (string, error) {
	if len(in.Paths) == 0 || len(in.Paths) > maxUploads {
		return "", fmt.Errorf("paths must name 1 to %d files of the workspace.", maxUploads)
	}
	staged := make([]string, len(in.Paths))
	for i, name := range in.Paths {
		content, err := c.workspace.Open(ctx, name)
		if err != nil {
			return "", err
		}
		staged[i], err = c.agent.Browser().Stage(ctx, path.Base(name), content)
		if err := errors.Join(err, content.Close()); err != nil {
			return "", err
		}
	}
	return c.visit.Upload(ctx, in.Selector, staged)
}

func download(ctx context.Context, c *call, in downloadArguments) (string, error) {
	if err := c.connect(ctx); err != nil {
		return "", err
	}
	c.arrival.Leave()
	content, d, err := c.agent.Browser().OpenDownload(ctx, in.Name)
	if err != nil {
		return "", err
	}
	defer content.Close()
	// Only a file that the caller named may be replaced.
	named := in.Path != "" && in.Path != "." && !strings.HasSuffix(in.Path, "/")
	to := in.Path
	if !named {
		to = path.Join(cmp.Or(in.Path, "."), d.Name)
	}
	if err := c.workspace.Create(ctx, to, named, content); errors.Is(err, fs.ErrExist) && !named {
		return "", fmt.Errorf("%s already exists in the workspace. Give a path to save it elsewhere, or to overwrite it.", text.Quote(to, 300))
	} else if err != nil {
		return "", err
	}
	return fmt.Sprintf("Saved %s (%d bytes).", text.Quote(to, 300), d.Bytes), nil
}
