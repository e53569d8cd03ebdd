package page

import "context"

// Probe says how to take a page's pulse.
type Probe struct {
	NewPage bool `json:"newPage"`
	// Fresh means that the input, an answer or a timer may just have started something.
	Fresh bool `json:"fresh"`
	// Then is what will be read next if the pulse finds no work left.
	Then Reading `json:"-"`
}

// Reading is questions for the main document, which can be sent ahead with a pulse.
type Reading struct{ questions []question }

// Effects is the reading of the action's own check, and of Changes.
func (o *Outcome) Effects() Reading {
	if o.Check == nil {
		return Reading{[]question{effectsQuestion().walking()}}
	}
	if o.readBack == nil {
		return Reading{}
	}
	return Reading{[]question{*o.readBack, effectsQuestion().walking()}}
}

// Opening is the reading of the start of a snapshot.
func (p *Page) Opening(bytes int) Reading {
	if top, err := p.top(); err != nil || len(top.children()) > 0 {
		return Reading{} // The frames are read first.
	}
	return Reading{[]question{readQuestion(nil, request{Format: Snapshot, Bytes: bytes}).walking()}}
}

// Pulse is the work that a page has started since it was last asked.
type Pulse struct {
	Timers    bool
	Animating bool
	Download  bool // A link with the download attribute was followed.
	Blank     bool // A new page shows no text.
}

// Pulse lets the tasks and frames that are due run, and reports what is left.
func (p *Page) Pulse(ctx context.Context, probe Probe) (Pulse, error) {
	p.DropForeseen()
	each, err := everywhere(ctx, p, func(ctx context.Context, d *document) (Pulse, error) {
		if !d.isTop() {
			return ask[Pulse](ctx, d, "pulse", Probe{Fresh: probe.Fresh})
		}
		// A frame's work may yet change the main document.
		if len(d.children()) > 0 {
			return ask[Pulse](ctx, d, "pulse", probe)
		}
		return askAhead[Pulse](ctx, d, asking("pulse", probe), probe.Then.questions...)
	})
	if err != nil {
		return Pulse{}, err
	}
	all := each[0]
	for _, frame := range each[1:] {
		all.Download = all.Download || frame.Download
		all.Timers, all.Animating = all.Timers || frame.Timers, all.Animating || frame.Animating
	}
	return all, nil
}
