package workspace

import (
	"context"
	"errors"
)

func (w *Workspace) askHuman(context.Context, string) error {
	return errors.New("No pane is attached, so nobody can be asked. A person opens one with `porthole pane`.")
}
