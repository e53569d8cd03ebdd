package machine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"porthole/images/guest"
)

// Instance is a machine together with the client of its agent, which owns the
// link. When the link ends, so does the machine.
type Instance struct {
	Machine
	Guest *guest.Client
}

// Boot starts a machine and waits for its agent.
func Boot(ctx context.Context, driver Driver, spec Spec) (*Instance, error) {
	started, err := driver.Start(ctx, spec)
	if err != nil {
		return nil, err
	}
	client, err := guest.NewClient(started.Link())
	if err != nil {
		return nil, errors.Join(err, started.Close())
	}
	instance := &Instance{Machine: started, Guest: client}
	go func() {
		select {
		case <-client.Done():
		case <-started.Done():
		}
		_ = instance.Close()
	}()
	if err := client.SetClock(ctx, time.Now()); err != nil {
		return nil, errors.Join(fmt.Errorf("the %s machine did not start: %w", spec.Role, err), instance.Close())
	}
	return instance, nil
}

// Resume also sets the clock, which stands still in a paused VM.
func (i *Instance) Resume(ctx context.Context) error {
	if err := i.Machine.Resume(ctx); err != nil {
		return err
	}
	return i.Guest.SetClock(ctx, time.Now())
}

// Close destroys the machine and waits until it is gone.
func (i *Instance) Close() error { return errors.Join(i.Machine.Close(), i.Guest.Close()) }
