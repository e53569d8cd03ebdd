package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"porthole/harness/api"
)

const (
	firstRetry = 250 * time.Millisecond
	lastRetry  = 10 * time.Second
)

var errReplaced = errors.New("was replaced")

// Command is `porthole relay`. It runs ssh in the user's own session, with its
// agent and terminal, and joins it to the local harness.
type Command struct {
	// Host is the destination, as ssh takes it.
	Host string
	// RemoteProgram is porthole's path on that host, if it is not in a usual place.
	RemoteProgram string
	// Harness reaches the local harness, and starts it if need be.
	Harness func(context.Context) (*api.Client, error)
	// Out gets a line for each change of state.
	Out io.Writer
}

// Run relays until ctx ends or another relay takes over. Only a failure of the
// first connection is an error: after that, it tries again for ever.
func (c Command) Run(ctx context.Context) error {
	// Connecting comes first, so that a mistyped host replaces no relay that works.
	ssh, err := c.dialSSH(ctx)
	if err != nil {
		return err
	}
	request := api.RelayRequest{ID: rand.Text(), Host: c.Host}
	for {
		held, err := c.hold(ctx, request)
		if err != nil {
			if ssh != nil {
				ssh.close()
			}
			return err
		}
		c.keepConnected(held, ssh)
		ssh = nil
		if cause := context.Cause(held.lasts); errors.Is(cause, errReplaced) {
			return cause
		}
		if ctx.Err() != nil {
			return nil
		}
		c.say("The local harness has ended. Starting it again.")
	}
}

func (c Command) say(format string, args ...any) { _, _ = fmt.Fprintf(c.Out, format+"\n", args...) }

// holding is the command's end of a lease.
type holding struct {
	harness *api.Client
	request api.RelayRequest
	// lasts ends with the lease. If another relay took over, its cause says so.
	lasts context.Context
}

func (c Command) hold(ctx context.Context, request api.RelayRequest) (*holding, error) {
	harness, err := c.Harness(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := harness.Stream(ctx, api.PathRelay, request)
	if err != nil {
		return nil, err
	}
	lasts, end := context.WithCancelCause(ctx)
	context.AfterFunc(lasts, func() { _ = stream.Close() })
	// The first news says that the lease has begun, so a link may follow.
	news := json.NewDecoder(stream)
	if err := c.hear(news); err != nil {
		end(err)
		return nil, errors.Join(api.ErrLost, err)
	}
	go func() {
		var err error
		for err == nil {
			err = c.hear(news)
		}
		end(err)
	}()
	return &holding{harness: harness, request: request, lasts: lasts}, nil
}

func (c Command) hear(from *json.Decoder) error {
	var news api.RelayNews
	err := from.Decode(&news)
	switch {
	case news.Replaced != "":
		c.say("Replaced the relay to %s.", news.Replaced)
	case news.Connected:
		c.say("Agents on %s now drive this computer's browser. Ctrl-C ends the relay.", c.Host)
	case news.ReplacedBy != "":
		return fmt.Errorf("the relay to %s %w by %s", c.Host, errReplaced, news.ReplacedBy)
	}
	return err
}

// keepConnected returns when the lease has ended. ssh is a connection to start with, or nil.
func (c Command) keepConnected(held *holding, ssh *sshConnection) {
	for delay := firstRetry; ; delay = min(2*delay, lastRetry) {
		var err error
		if ssh == nil {
			ssh, err = c.dialSSH(held.lasts)
		}
		if err == nil {
			began := time.Now()
			err = c.carry(held, ssh)
			if time.Since(began) > lastRetry {
				delay = firstRetry
			}
		}
		ssh = nil
		select {
		case <-held.lasts.Done():
			return
		case <-time.After(delay):
			c.say("Reconnecting: %v.", cmp.Or(err, errCut))
		}
	}
}

func (c Command) carry(held *holding, ssh *sshConnection) error {
	defer ssh.close()
	conn, err := held.harness.Stream(held.lasts, api.PathRelayLink, held.request)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	// The harness closes the link when the lease ends, once it has said goodbye.
	join(context.Background(), conn, ssh.out, ssh.in)
	return nil
}
