// Package doctor tries each thing that Porthole depends on, for real.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime"

	"porthole/harness/api"
	"porthole/harness/internal/machine"
	"porthole/harness/internal/machine/drivers"
	"porthole/harness/internal/machine/sandbox"
	"porthole/harness/internal/profile"
	"porthole/harness/internal/settings"
	"porthole/images/install"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts.
const (
	OK Verdict = "ok"
	// Note is a failure of something that the driver in force does not need.
	Note   Verdict = "note"
	Failed Verdict = "failed"
)

// Finding is the outcome of one check. The Detail of a failure has its fix.
type Finding struct {
	Check   string  `json:"check"`
	Verdict Verdict `json:"verdict"`
	Detail  string  `json:"detail"`
}

// Patient is the installation to examine.
type Patient struct {
	Home     api.Home
	Drivers  drivers.Config
	Settings settings.Store
}

type check struct {
	name   string
	needed bool
	try    func(context.Context) (string, error)
}

// Examine yields each finding as it is made. It leaves a running harness alone.
func Examine(ctx context.Context, p Patient) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		for _, c := range p.checks() {
			detail, err := c.try(ctx)
			finding := Finding{Check: c.name, Verdict: OK, Detail: detail}
			if err != nil {
				finding.Verdict, finding.Detail = Note, err.Error()
			}
			if err != nil && c.needed {
				finding.Verdict = Failed
			}
			if !yield(finding) {
				return
			}
		}
	}
}

func (p Patient) checks() []check {
	checks := []check{
		{"home", true, func(context.Context) (string, error) { return p.Home.Dir, p.Home.Prepare() }},
		{"settings", true, func(context.Context) (string, error) {
			_, err := p.Settings.Load()
			return "the files load", err
		}},
		{"harness", true, p.harness},
	}
	driver, err := drivers.Choose(p.Drivers)
	checks = append(checks, check{"driver", true, func(context.Context) (string, error) {
		if err != nil {
			return "", err
		}
		return driver.Name() + ": each browser has " + drivers.Isolation(driver), nil
	}})
	if err != nil {
		return checks
	}

	sandboxed := driver.Name() == sandbox.Name
	if runtime.GOOS == "linux" {
		checks = append(checks,
			check{"bubblewrap", sandboxed, func(context.Context) (string, error) { return sandbox.FindBubblewrap() }},
			check{"chromium", sandboxed, func(context.Context) (string, error) { return sandbox.FindChromium() }},
			check{"namespaces", sandboxed, namespaces},
		)
	}
	return append(checks,
		// Where the driver needs it, the page load fails too. qemu-tcg does not.
		check{"hypervisor", false, func(context.Context) (string, error) { return "VMs run at native speed", drivers.CheckHypervisor() }},
		check{"image", !sandboxed, func(context.Context) (string, error) {
			image, err := install.Store{Dir: p.Drivers.ImageDir}.Current()
			return image.Dir, err
		}},
		check{"keyring", false, p.keyring},
		check{"page load", true, func(ctx context.Context) (string, error) { return loadPage(ctx, driver) }},
	)
}

func (p Patient) harness(ctx context.Context) (string, error) {
	harness, err := api.NewClient(p.Home).Harness(ctx)
	if errors.Is(err, api.ErrNotRunning) {
		return "not running; it starts when it is needed", nil
	}
	return fmt.Sprintf("%s is running as pid %d, with the %s driver", harness.Version, harness.PID, harness.Driver), err
}

func (p Patient) keyring(ctx context.Context) (string, error) {
	if p.Home.Moved {
		return "not used: PORTHOLE_HOME keeps the keys of saved logins", nil
	}
	present, err := profile.CheckKeyring(ctx)
	if !present {
		return "", errors.New("there is none, so the keys of saved logins are kept in files that only you can read. A Secret Service, such as gnome-keyring, would hold them")
	}
	return "it keeps and returns a secret", err
}

// namespaces boots a workspace machine, because that needs no Chromium.
func namespaces(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	instance, err := machine.Boot(ctx, sandbox.New(), machine.Spec{Role: machine.Workspace})
	if err != nil {
		return "", err
	}
	return "a sandbox starts", instance.Close()
}
