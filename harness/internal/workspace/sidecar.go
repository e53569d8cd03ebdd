package workspace

import (
	"context"
	"errors"
	"sync"
	"time"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/lan"
	"porthole/harness/internal/profile"
	"porthole/harness/internal/workspace/lifecycle"
)

// sidecar is a browser machine that a workspace has claimed.
type sidecar struct {
	*spare
	workspace *Workspace
	detach    func()

	usesProfile bool
	saver       *profile.Saver // nil unless the profile has been restored

	portsMu sync.Mutex
	ports   map[int]*Agent // who named each forwarded port; nil is a person
}

func (w *Workspace) claim(ctx context.Context) (*sidecar, error) {
	began := time.Now()
	if err := w.manager.seats.take(ctx, w.manager.maxBrowsers(*w.settings.inForce.Load())); err != nil {
		return nil, err
	}
	claimed, err := w.manager.pool.Claim(ctx)
	if err != nil {
		w.manager.seats.leave()
		w.log.Error("no browser", "error", err)
		return nil, err
	}
	s := &sidecar{spare: claimed, workspace: w, ports: map[int]*Agent{}}
	if err := s.restoreProfile(ctx); err != nil {
		s.releaseProfile(lifecycle.Crashed)
		defer w.manager.seats.leave()
		return nil, errors.Join(err, s.Close())
	}
	s.detach = w.LAN.Attach(lan.Browser, claimed.Frames())
	s.browser.Bind(browser.Env{
		Files:     s.Guest,
		Network:   w.LAN,
		Refs:      w.refs,
		Downloads: func() bool { return w.settings.inForce.Load().Downloads },
		Uploads:   func() bool { return w.settings.inForce.Load().Uploads },
	})
	w.Stage.Adopt(s.browser)
	w.log.Info("browser claimed", "took", time.Since(began))
	return s, nil
}

func (s *sidecar) Busy() bool { return s.browser.Busy() }

func (s *sidecar) Suspend(ctx context.Context) error {
	s.suspendProfile(ctx)
	err := s.Pause(ctx)
	s.workspace.log.Info("browser suspended", "error", err)
	return err
}

func (s *sidecar) Resume(ctx context.Context) error {
	err := s.spare.Resume(ctx)
	if err == nil {
		s.resumeProfile()
		s.browser.CatchUp(ctx)
	}
	s.workspace.log.Info("browser resumed", "error", err)
	return err
}

func (s *sidecar) End(cause lifecycle.Cause) {
	w := s.workspace
	loss := describeLoss(cause, s.browser.URLs())
	s.releaseProfile(cause)
	err := s.Close()
	s.detach()
	w.LAN.ClearForwards()
	w.manager.seats.leave()
	for _, agent := range w.listAgents() {
		agent.lose(loss)
	}
	w.log.Info("browser ended", "cause", cause, "error", err)
}
