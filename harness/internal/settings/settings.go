// Package settings declares every setting once, and keeps them in TOML files
// outside any workspace's folder, where an agent cannot change them.
package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
)

// Settings are the values in force for one workspace.
type Settings struct {
	StaySignedIn bool
	Ports        []int
	Allow        []string
	Uploads      bool
	Downloads    bool

	SuspendAfter            time.Duration
	TeardownAfter           time.Duration
	UnattendedTeardownAfter time.Duration
	MaxBrowsers             int
	ImageSource             string
}

// Defaults returns the settings of a workspace that has no files.
func Defaults() Settings {
	return Settings{
		Uploads:                 true,
		Downloads:               true,
		SuspendAfter:            10 * time.Second,
		TeardownAfter:           5 * time.Minute,
		UnattendedTeardownAfter: time.Hour,
	}
}

// Setting is one setting with its present value.
type Setting struct {
	Key string
	// Value is a boolean, a number, a string, or a list of numbers or strings.
	Value any
	Help  string
	// Shared settings belong to the harness, not to one workspace.
	Shared bool
	// Warning is what a person must agree to before the value changes.
	Warning string
}

type declaration struct {
	key     string
	field   field
	shared  bool
	help    string
	warning string
}

func (s *Settings) declarations() []declaration {
	return []declaration{
		{
			key: "stay_signed_in", field: toggle{&s.StaySignedIn},
			help: "Keep cookies and site storage, encrypted, when the browser is torn down.",
			warning: "Changing this restarts the workspace's browser and closes its tabs. " +
				"While it is on, an agent that a page misleads can use the saved logins: keep it for sites that you trust.",
		},
		{key: "ports", field: ports{&s.Ports}, help: "Ports of the workspace that the browser may always reach as localhost."},
		{key: "allow", field: allowList{&s.Allow}, help: "Private addresses, ranges and names that the browser may reach."},
		{key: "uploads", field: toggle{&s.Uploads}, help: "Let pages be given files."},
		{key: "downloads", field: toggle{&s.Downloads}, help: "Let pages download files."},

		{key: "suspend_after", shared: true, field: duration{&s.SuspendAfter}, help: "Suspend a browser that has been hidden and idle this long."},
		{key: "teardown_after", shared: true, field: duration{&s.TeardownAfter}, help: "Tear down a browser that has been hidden and idle this long."},
		{
			key: "unattended_teardown_after", shared: true, field: duration{&s.UnattendedTeardownAfter},
			help: "The same, while an agent is connected and no pane is attached.",
		},
		{key: "max_browsers", shared: true, field: count{&s.MaxBrowsers}, help: "The most browsers at once. 0 sizes it from the host's memory."},
		{key: "image_source", shared: true, field: line{&s.ImageSource}, help: "The URL or folder that the browser image is installed from."},
	}
}

// List returns every setting with its value.
func (s Settings) List() []Setting {
	var list []Setting
	for _, d := range s.declarations() {
		list = append(list, d.describe())
	}
	return list
}

// Get returns one setting. The key may be in any case, with hyphens for underscores.
func (s Settings) Get(key string) (Setting, error) {
	d, err := s.find(key)
	if err != nil {
		return Setting{}, err
	}
	return d.describe(), nil
}

// Set gives a setting a value that is written as on the command line.
func (s *Settings) Set(key, value string) error {
	d, err := s.find(key)
	if err != nil {
		return err
	}
	return d.parse(value)
}

func (d declaration) describe() Setting {
	return Setting{Key: d.key, Value: d.field.value(), Help: d.help, Shared: d.shared, Warning: d.warning}
}

func (d declaration) parse(value string) error {
	if err := d.field.parse(strings.TrimSpace(value)); err != nil {
		return fmt.Errorf("%s: %w", d.key, err)
	}
	return nil
}

func normalKey(key string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(key)))
}

func (s *Settings) find(key string) (declaration, error) {
	all, wanted := s.declarations(), normalKey(key)
	distance := func(d declaration) int {
		if len(wanted) > len(d.key)*2 {
			return len(wanted)
		}
		if wanted != d.key && len(wanted) > 3 && strings.HasPrefix(d.key, wanted) {
			return 1
		}
		return levenshtein.ComputeDistance(wanted, d.key)
	}
	closest := slices.MinFunc(all, func(a, b declaration) int { return distance(a) - distance(b) })
	switch {
	case closest.key == wanted:
		return closest, nil
	case distance(closest) <= len(closest.key)/2:
		return declaration{}, fmt.Errorf("there is no setting %.60q. Did you mean %s?", key, closest.key)
	}
	var keys []string
	for _, d := range all {
		keys = append(keys, d.key)
	}
	return declaration{}, fmt.Errorf("there is no setting %.60q. The settings are %s", key, strings.Join(keys, ", "))
}
