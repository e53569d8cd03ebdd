package workspace

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"porthole/harness/internal/browser"
	"porthole/harness/internal/machine"
	"porthole/harness/internal/text"
)

// bootTimeout is generous because an emulated machine takes a minute or more.
const bootTimeout = 5 * time.Minute

// spare is a browser machine with a blank tab, before any workspace has it.
type spare struct {
	*machine.Instance
	browser *browser.Browser
}

func startSpare(ctx context.Context, driver machine.Driver) (*spare, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, bootTimeout,
		fmt.Errorf("the browser did not start within %s: run `porthole doctor`", bootTimeout))
	defer cancel()
	instance, err := machine.Boot(ctx, driver, machine.Spec{Role: machine.Browser})
	if err != nil {
		return nil, err
	}
	return startChromium(ctx, instance)
}

// startChromium closes the machine if it fails.
func startChromium(ctx context.Context, instance *machine.Instance, extraFlags ...string) (*spare, error) {
	pipe, err := instance.Guest.StartChromium(ctx, extraFlags...)
	if err != nil {
		return nil, errors.Join(err, instance.Close())
	}
	b, err := browser.Attach(ctx, pipe)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("Chromium did not start: %s. Reinstall it, and check with `porthole doctor`.", lastWords(instance, err)), instance.Close())
	}
	return &spare{Instance: instance, browser: b}, nil
}

// lastWords quotes the guest on how Chromium ended, or else returns what the harness saw.
func lastWords(instance *machine.Instance, seen error) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	words, err := instance.Guest.AwaitChromiumEnd(ctx)
	if err != nil || words == "" {
		return seen.Error()
	}
	return text.Quote(strings.TrimSpace(words), 600)
}

// Done is closed when Chromium has ended, alone or with its machine.
func (s *spare) Done() <-chan struct{} { return s.browser.Done() }

// Close ends the machine first, since a paused one would hold up the browser's goodbye.
func (s *spare) Close() error {
	err := s.Instance.Close()
	_ = s.browser.Close()
	return err
}
