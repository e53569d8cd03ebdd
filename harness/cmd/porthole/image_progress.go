package main

import (
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"porthole/images/install"
)

// progressPrinter draws a bar for each stage on a terminal, and elsewhere prints the stage's name.
type progressPrinter struct {
	out   *os.File
	stage string
	bar   *progressbar.ProgressBar
}

func (p *progressPrinter) show(now install.Progress) {
	if now.Stage != p.stage {
		p.clear()
		p.stage = now.Stage
		if now.Total == 0 || !term.IsTerminal(int(p.out.Fd())) {
			fmt.Fprintln(p.out, now.Stage)
			return
		}
		p.bar = progressbar.NewOptions64(now.Total, progressbar.OptionSetWriter(p.out), progressbar.OptionSetDescription(now.Stage),
			progressbar.OptionShowBytes(true), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond))
	}
	if p.bar != nil {
		_ = p.bar.Set64(now.Done)
	}
}

func (p *progressPrinter) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
