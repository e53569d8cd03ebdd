package workspace

import (
	"context"
	"io"

	"porthole/harness/internal/farend"
	"porthole/harness/internal/lan"
	"porthole/harness/internal/machine"
	"porthole/harness/internal/mcpserver"
	"porthole/harness/internal/tools"
	"porthole/harness/internal/workmachine"
	"porthole/images/guest"
	"porthole/vsockmcp"
)

// Run starts a program in the workspace machine, as [workmachine.Shared.Exec] does.
func (w *Workspace) Run(ctx context.Context, program guest.Program) (io.ReadWriteCloser, error) {
	if _, err := w.Settings(); err != nil { // they hold the machine's address policy
		return nil, err
	}
	return w.runner.Exec(ctx, program)
}

func (w *Workspace) newRunner() *workmachine.Shared {
	m := w.manager
	return workmachine.New(workmachine.Config{
		Driver:   m.Driver,
		Folder:   farend.Folder{Dir: w.Folder, Private: m.private()},
		StateDir: m.Home.Path("workspace-machines", w.ID),
		Shim: func() vsockmcp.Shim {
			return vsockmcp.Shim{
				Server:       mcpserver.Implementation(m.Version),
				Instructions: tools.Instructions(guest.WorkspaceIP),
				Tools:        tools.List(),
			}
		},
		Join:     w.joinMachine,
		ServeMCP: w.ServeMCP,
		Log:      w.log,
	})
}

func (w *Workspace) joinMachine(frames machine.Frames, farEnd farend.FarEnd) (leave func()) {
	detach := w.LAN.Attach(lan.Workspace, frames)
	w.setMachine(farEnd)
	return func() {
		w.setMachine(nil)
		detach()
	}
}
