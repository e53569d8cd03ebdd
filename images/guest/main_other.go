//go:build !linux

package guest

import "errors"

func run(string, []string) error { return errors.New("the agent runs on Linux only") }
