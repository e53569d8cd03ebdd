package stage

import (
	"context"
	"sync"

	"porthole/harness/api"
	"porthole/images/install"
)

// Installer downloads the browser image for all of a harness's panes, once at a time.
type Installer struct {
	Store   install.Store
	Changed func()

	mu       sync.Mutex
	progress api.PaneImage
}

// Install returns when the image is in force or the attempt has failed, or at once if one is under way.
// The outcome is part of State.
func (i *Installer) Install(ctx context.Context, source string) {
	i.mu.Lock()
	busy := i.progress.Installing
	i.progress.Installing = true
	i.mu.Unlock()
	if busy {
		return
	}
	i.report(api.PaneImage{Installing: true})
	_, err := i.Store.Install(ctx, source, func(progress install.Progress) {
		i.report(api.PaneImage{Installing: true, Stage: progress.Stage, Done: progress.Done, Total: progress.Total})
	})
	var outcome api.PaneImage
	if err != nil {
		outcome.Failure = err.Error()
	}
	i.report(outcome)
}

func (i *Installer) report(progress api.PaneImage) {
	i.mu.Lock()
	i.progress = progress
	i.mu.Unlock()
	i.Changed()
}

// State looks at the store too, since `porthole image install` may have filled it.
func (i *Installer) State() api.PaneImage {
	i.mu.Lock()
	state := i.progress
	i.mu.Unlock()
	_, err := i.Store.Current()
	state.Installed = err == nil
	return state
}
