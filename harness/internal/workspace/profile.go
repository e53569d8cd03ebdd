package workspace

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"porthole/harness/internal/browser/cookies"
	"porthole/harness/internal/profile"
	"porthole/harness/internal/workspace/lifecycle"
	"porthole/images/guest"
)

// lastSaveTimeout keeps a browser that does not answer from holding up its own end.
const lastSaveTimeout = 20 * time.Second

// profileState is a workspace's part in Stay signed in.
type profileState struct {
	// inUse is held by a browser that started with the setting on, for its whole life.
	inUse      sync.Mutex
	forgetting sync.Mutex
	warning    atomic.Pointer[string] // why logins are not being saved
}

// restoreProfile gives a machine, warm or not, the workspace's profile. One
// that cannot be opened is left as it is, and the browser runs without it.
func (s *sidecar) restoreProfile(ctx context.Context) error {
	w := s.workspace
	w.profile.warning.Store(nil)
	if !w.settings.inForce.Load().StaySignedIn {
		return nil
	}
	w.profile.inUse.Lock()
	s.usesProfile = true
	ctx, cancel := context.WithTimeout(ctx, bootTimeout)
	defer cancel()
	saved, err := w.manager.profiles.Open(ctx, w.ID)
	if err != nil {
		w.warnOfProfile(fmt.Sprintf("Stay signed in is not working, so this browser starts signed out and saves nothing: %v.", err))
		return nil
	}
	// Chromium reads its storage once, so it starts again.
	_ = s.browser.Close()
	restart := func() (profile.Jar, error) {
		restarted, err := startChromium(ctx, s.Instance, guest.ProfileFlag)
		if err != nil {
			return nil, err
		}
		s.spare = restarted
		return cookies.Jar{Browser: s.browser.Session()}, nil
	}
	s.saver, err = saved.Restore(ctx, s.Guest, restart, func(err error) {
		w.warnOfProfile(fmt.Sprintf("Stay signed in could not save, and has kept its previous copy: %v.", err))
	})
	if err != nil {
		return fmt.Errorf("the saved profile was not restored: %w. If this goes on, turn stay_signed_in off or run `porthole forget`", err)
	}
	return nil
}

func (w *Workspace) warnOfProfile(line string) {
	w.log.Error(line)
	w.profile.warning.Store(&line)
	w.notify(line)
	w.manager.changed()
}

// profileWarning returns the latest failure of Stay signed in since a browser started, or "".
func (w *Workspace) profileWarning() string {
	if line := w.profile.warning.Load(); line != nil {
		return *line
	}
	return ""
}

func (s *sidecar) suspendProfile(ctx context.Context) {
	if s.saver != nil {
		ctx, cancel := context.WithTimeout(ctx, lastSaveTimeout)
		defer cancel()
		s.saver.Suspend(ctx)
	}
}

func (s *sidecar) resumeProfile() {
	if s.saver != nil {
		s.saver.Resume()
	}
}

// releaseProfile saves for the last time, if the browser still can.
func (s *sidecar) releaseProfile(cause lifecycle.Cause) {
	if s.usesProfile {
		defer s.workspace.profile.inUse.Unlock()
	}
	if s.saver == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), lastSaveTimeout)
	defer cancel()
	if cause == lifecycle.Crashed || s.spare.Resume(ctx) != nil {
		s.saver.Abandon()
		return
	}
	s.saver.Finish(ctx, func() {
		_ = s.browser.Close()
		_, _ = s.Guest.AwaitChromiumEnd(ctx) // If this fails, so does the save.
	})
}

// Forget erases the saved profile and its key, and reports whether there was
// one. A browser that uses them ends first, or it would save them again.
func (w *Workspace) Forget(ctx context.Context) (existed bool, err error) {
	w.profile.forgetting.Lock()
	defer w.profile.forgetting.Unlock()
	for !w.profile.inUse.TryLock() {
		w.keeper.Restart()
	}
	defer w.profile.inUse.Unlock()
	w.profile.warning.Store(nil)
	return w.manager.profiles.Forget(ctx, w.ID)
}
