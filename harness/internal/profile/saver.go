package profile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"time"
)

// A crash may cost 2 s of cookies and 10 s of other storage. These leave room
// for Chromium's own delay and for the save itself.
const (
	cookieInterval  = time.Second
	storageInterval = 3 * time.Second
	saveTimeout     = time.Minute
)

// Disk is a browser machine's site storage, as guest.Client gives it.
type Disk interface {
	PutProfile(ctx context.Context, archive io.Reader) (stamp string, err error)
	OpenProfile(ctx context.Context, known string) (archive io.ReadCloser, stamp string, err error)
}

// Jar is a running browser's cookies. The same cookies give the same bytes.
type Jar interface {
	Cookies(ctx context.Context) ([]byte, error)
	SetCookies(ctx context.Context, cookies []byte) error
}

// Saver keeps a profile up to date with one browser. Its methods are called one at a time.
type Saver struct {
	profile *Profile
	disk    Disk
	jar     Jar
	report  func(error)

	savedCookies []byte
	savedStamp   string

	stop     context.CancelFunc
	watching sync.WaitGroup
}

// Restore puts the storage on a disk whose Chromium has ended, calls start for
// a new Chromium, and gives that the cookies. Nothing is saved unless all of it
// worked. Failures of later saves go to report, once for each run of them.
func (p *Profile) Restore(ctx context.Context, disk Disk, start func() (Jar, error), report func(error)) (*Saver, error) {
	s := &Saver{profile: p, disk: disk, report: report}
	err := p.read(storage, func(archive io.Reader) (err error) {
		s.savedStamp, err = disk.PutProfile(ctx, archive)
		return err
	})
	if err != nil {
		return nil, err
	}
	if s.jar, err = start(); err != nil {
		return nil, err
	}
	err = p.read(cookies, func(content io.Reader) error {
		saved, err := io.ReadAll(content)
		if err != nil || len(saved) == 0 {
			return err
		}
		return s.jar.SetCookies(ctx, saved)
	})
	if err != nil {
		return nil, err
	}
	if s.savedCookies, err = s.jar.Cookies(ctx); err != nil {
		return nil, err
	}
	s.Resume()
	return s, nil
}

// Resume saves changes in the background, until Suspend or Finish. Chromium
// announces no change of a cookie, so it has to be asked.
func (s *Saver) Resume() {
	var ctx context.Context
	ctx, s.stop = context.WithCancel(context.Background())
	s.watching.Go(func() { s.repeat(ctx, cookieInterval, s.saveCookies) })
	s.watching.Go(func() { s.repeat(ctx, storageInterval, s.saveStorage) })
}

// Abandon stops without saving, for a machine that has died.
func (s *Saver) Abandon() {
	s.stop()
	s.watching.Wait()
}

// Suspend saves what has changed, and then leaves the machine alone.
func (s *Saver) Suspend(ctx context.Context) { s.Finish(ctx, func() {}) }

// Finish saves for the last time. It calls quit between the cookies and the
// storage, which Chromium writes out as it ends.
func (s *Saver) Finish(ctx context.Context, quit func()) {
	s.Abandon()
	err := s.saveCookies(ctx)
	quit()
	if err := errors.Join(err, s.saveStorage(ctx)); err != nil {
		s.report(err)
	}
}

func (s *Saver) repeat(ctx context.Context, interval time.Duration, save func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	failures, reported := 0, false
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		attempt, cancel := context.WithTimeout(ctx, saveTimeout)
		err := save(attempt)
		cancel()
		if err == nil || ctx.Err() != nil {
			failures, reported = 0, false
			continue
		}
		failures++
		// One failure of the browser is as likely its death, which has its own report.
		_, ofHost := errors.AsType[*fs.PathError](err)
		if !reported && (ofHost || failures > 1) {
			s.report(err)
			reported = true
		}
	}
}

func (s *Saver) saveCookies(ctx context.Context) error {
	current, err := s.jar.Cookies(ctx)
	if err == nil && !bytes.Equal(current, s.savedCookies) {
		err = s.profile.write(cookies, bytes.NewReader(current))
	}
	if err != nil {
		return fmt.Errorf("saving cookies: %w", err)
	}
	s.savedCookies = current
	return nil
}

func (s *Saver) saveStorage(ctx context.Context) error {
	archive, stamp, err := s.disk.OpenProfile(ctx, s.savedStamp)
	if err == nil && archive != nil {
		err = errors.Join(s.profile.write(storage, archive), archive.Close())
	}
	if err != nil {
		return fmt.Errorf("saving site storage: %w", err)
	}
	s.savedStamp = stamp
	return nil
}
