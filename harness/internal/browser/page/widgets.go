package page

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"porthole/harness/internal/text"
)

func parseSwitch(value string) (on, known bool) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "true", "on", "yes", "1", "checked", "check":
		return true, true
	case "false", "off", "no", "0", "unchecked", "uncheck", "":
		return false, true
	}
	return false, false
}

func (f field) fillToggle(ctx context.Context, out *Outcome, value string) error {
	on, known := parseSwitch(value)
	if !known {
		return fmt.Errorf("%s takes true or false, not %s.", f.Name, text.Quote(value, 60))
	}
	state, wanted := "unchecked", strconv.FormatBool(on)
	if on {
		state = "checked"
	}
	if f.Kind == "toggle" {
		out.Wrote = &Written{f, wanted}
	}
	held, err := f.held(ctx)
	if err != nil || held == wanted {
		out.Said = fmt.Sprintf("%s is already %s.", f.Name, state)
		return err
	}
	if err := f.click(ctx, leftClick(), out); err != nil {
		return err
	}
	out.Check = func(ctx context.Context) error {
		held, err := f.held(ctx)
		if err != nil {
			return err
		}
		if held != wanted {
			return fmt.Errorf("%s was clicked, but is not %s: the page would not have it.", f.Name, state)
		}
		out.Said = fmt.Sprintf("%s is now %s.", f.Name, state)
		return nil
	}
	return nil
}

// fillRadio takes the label or value of one radio of the group, or true for the radio itself.
func (f field) fillRadio(ctx context.Context, out *Outcome, value string) error {
	on, isSwitch := parseSwitch(value)
	isSwitch = isSwitch && strings.HasPrefix(f.Name, "radio ") || isSwitch && f.Type == "radio"
	if isSwitch && strings.EqualFold(strings.TrimSpace(value), "true") {
		return f.fillToggle(ctx, out, "true")
	}
	chosen, err := ask[found](ctx, f.doc, "radio", f.id, value)
	switch {
	case err == nil:
		f, err = Element{doc: f.doc, id: chosen.ID}.field(ctx)
	case isSwitch && on:
		err = nil
	case isSwitch:
		err = fmt.Errorf("%s cannot be unchecked. Choose another radio of its group.", f.Name)
	}
	if err != nil {
		return err
	}
	return f.fillToggle(ctx, out, "true")
}

func (f field) position(ctx context.Context) (float64, error) {
	held, err := f.held(ctx)
	if err != nil {
		return 0, err
	}
	now, err := strconv.ParseFloat(held, 64)
	if err != nil {
		return 0, fmt.Errorf("%s has no aria-valuenow, so it cannot be set. Use browser_drag or browser_press_key.", f.Name)
	}
	return now, nil
}

// fillSlider walks an ARIA slider or spin button to the value with its keys, the coarse ones first.
func (f field) fillSlider(ctx context.Context, out *Outcome, value string) error {
	wanted, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil || math.IsInf(wanted, 0) || math.IsNaN(wanted) {
		return fmt.Errorf("%s takes a number, not %s.", f.Name, text.Quote(value, 60))
	}
	if err := f.enter(ctx, "keep"); err != nil {
		return err
	}
	limits, err := ask[struct{ Least, Most *float64 }](ctx, f.doc, "limits", f.id)
	if err != nil {
		return err
	}
	if limits.Least != nil && limits.Most != nil && (wanted < *limits.Least || wanted > *limits.Most) {
		return fmt.Errorf("%s takes numbers from %g to %g.", f.Name, *limits.Least, *limits.Most)
	}
	out.Said = fmt.Sprintf("Set %s to %g.", f.Name, wanted)
	out.Check = func(ctx context.Context) error {
		now, err := f.position(ctx)
		if err == nil && math.Abs(now-wanted) > 1e-9 {
			return fmt.Errorf("%s cannot be set to %g with its keys. It is at %g.", f.Name, wanted, now)
		}
		return err
	}
	out.Unfinished = fmt.Sprintf("%s may not have reached %g.", f.Name, wanted)
	for _, keys := range [][2]string{{"PageUp", "PageDown"}, {"ArrowRight", "ArrowLeft"}, {"ArrowUp", "ArrowDown"}} {
		if err := f.walk(ctx, wanted, keys); err != nil {
			return err
		}
	}
	out.Unfinished = ""
	return nil
}

// walk presses the key that leads towards wanted for as long as that brings the slider closer.
func (f field) walk(ctx context.Context, wanted float64, keys [2]string) error {
	const mostPresses, worthPaging = 5000, 200
	now, err := f.position(ctx)
	// A slider that ignores the paging keys would let them scroll the page.
	if keys[0] == "PageUp" && math.Abs(wanted-now) < worthPaging {
		return err
	}
	for presses, step := 0, 1e-9; err == nil && presses < mostPresses && math.Abs(wanted-now) > step/2; presses++ {
		key, before := keys[0], now
		if wanted < now {
			key = keys[1]
		}
		if err = f.doc.page.press(ctx, key); err != nil {
			break
		}
		if now, err = f.position(ctx); err == nil && now == before {
			_, _ = ask[any](ctx, f.doc, "nextFrame")
			now, err = f.position(ctx)
		}
		if step = math.Abs(now - before); step == 0 {
			break
		}
		// A right-to-left slider has its keys the other way round.
		if (now > before) != (wanted > before) {
			keys[0], keys[1] = keys[1], keys[0]
		}
	}
	return err
}

var momentPattern = regexp.MustCompile(`^(?:(?P<year>\d{4})-(?P<month>\d\d)(?:-(?P<day>\d\d))?)?[T ]?(?:(?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d))?)?$`)

// fillSegments types a date or a time into a group of spin buttons, one for each part.
func (f field) fillSegments(ctx context.Context, out *Outcome, value string) error {
	parts := momentPattern.FindStringSubmatch(strings.TrimSpace(value))
	segments, err := ask[[]struct {
		ID    int
		Label string
	}](ctx, f.doc, "segments", f.id)
	if err != nil {
		return err
	}
	wanted := map[int]string{}
	hour := 0
	for _, segment := range segments {
		for i, name := range momentPattern.SubexpNames() {
			if parts != nil && i > 0 && parts[i] != "" && strings.HasPrefix(segment.Label, name) {
				wanted[segment.ID] = parts[i]
				if name == "hour" {
					hour = segment.ID
				}
			}
		}
	}
	if len(wanted) == 0 {
		return fmt.Errorf("%s has several parts. Give a value like 2031-04-09 or 14:30, or fill each part by its ref.", f.Name)
	}
	for _, segment := range segments {
		if hours, _ := strconv.Atoi(wanted[hour]); hour != 0 && (strings.HasPrefix(segment.Label, "am/pm") || strings.HasPrefix(segment.Label, "meridiem")) {
			wanted[hour], wanted[segment.ID] = fmt.Sprintf("%02d", (hours+11)%12+1), []string{"A", "P"}[min(hours/12, 1)]
		}
	}
	out.Said = fmt.Sprintf("Set %s to %s.", f.Name, f.show(value))
	out.Unfinished = fmt.Sprintf("Only a part of the value was typed into %s.", f.Name)
	for _, segment := range segments {
		if wanted[segment.ID] == "" {
			continue
		}
		part := field{Element: Element{doc: f.doc, id: segment.ID}}
		if err := part.click(ctx, leftClick(), new(Outcome)); err != nil {
			return err
		}
		if err := f.doc.page.typeKeys(ctx, wanted[segment.ID]); err != nil {
			return err
		}
	}
	out.Unfinished = ""
	out.Check = func(ctx context.Context) error { return f.checkSegments(ctx, wanted) }
	return nil
}

func (f field) checkSegments(ctx context.Context, wanted map[int]string) error {
	for id, digits := range wanted {
		var shown string
		if err := (Element{doc: f.doc, id: id}).Call(ctx, "function(){return (this.value??this.textContent)+'|'+this.ariaValueNow}", &shown); err != nil {
			return err
		}
		drawn, number, _ := strings.Cut(shown, "|")
		bare := strings.TrimLeft(digits, "0")
		if strings.TrimLeft(strings.TrimSpace(drawn), "0") != bare && number != bare && !strings.HasPrefix(drawn, digits+"M") {
			held, _ := f.held(ctx)
			return fmt.Errorf("%s did not take the value. It holds %s.", f.Name, f.show(text.Clip(held, 100)))
		}
	}
	return nil
}
