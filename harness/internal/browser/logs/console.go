package logs

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"porthole/harness/internal/mask"
	"porthole/harness/internal/text"
)

// placeBytes is the room that a message's place is expected to take, before it is known.
const placeBytes = 40

// Console words the newest messages after since, of one level or, for "" and "all", of every level.
func (l *Log) Console(ctx context.Context, since Mark, level string) (string, error) {
	if !slices.Contains([]string{"", "all", levelError, levelWarn, "log", "info", "debug"}, level) {
		return "", fmt.Errorf("%s is not a level: use error, warn, log, info, debug or all", text.Quote(level, 40))
	}
	if level == "all" {
		level = ""
	}
	switch lines := l.consoleLines(ctx, since, level); {
	case lines != nil:
		return strings.Join(lines, "\n"), nil
	case level != "":
		return "No console messages of level " + level + ".", nil
	}
	return "No console messages.", nil
}

// Messages words the newest messages after since, of every level.
func (l *Log) Messages(ctx context.Context, since Mark) []string {
	return l.consoleLines(ctx, since, "")
}

func (l *Log) consoleLines(ctx context.Context, since Mark, level string) []string {
	everyLevel := level == ""
	l.mu.Lock()
	entries := slices.Concat(l.errors.after(since), l.messages.after(since))
	slices.SortFunc(entries, func(a, b entry[*message]) int { return cmp.Compare(a.mark, b.mark) })
	all := foldMessages(entries, func(m *message) bool { return everyLevel || m.level == level })
	dropped, origin := 0, l.top.origin
	if everyLevel || level == levelError {
		dropped += l.errors.droppedFor(since)
	}
	if level != levelError {
		dropped += l.messages.droppedFor(since)
	}
	l.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, l.patience())
	defer cancel()
	shown := thatFit(all, func(p *problem) int { return len(p.message.text) + placeBytes })
	for i, at := range l.places(ctx, messagesOf(shown)) {
		shown[i].lines = []string{consoleLine(shown[i], at, origin)}
	}
	shown = thatFit(shown, func(p *problem) int { return len(p.lines[0]) + 1 })

	lines := cutNotes(len(shown), len(all), dropped, "message")
	for _, p := range shown {
		lines = append(lines, p.lines...)
	}
	return lines
}

// thatFit returns the messages that a reply has room for: the newest errors first, then the newest of the rest.
func thatFit(all []*problem, size func(*problem) int) (fitting []*problem) {
	room := listBytes
	for _, errors := range []bool{true, false} {
		for _, p := range slices.Backward(all) {
			if (p.message.level == levelError) != errors {
				continue
			}
			if size(p) > room {
				break
			}
			room -= size(p)
			fitting = append(fitting, p)
		}
	}
	slices.SortFunc(fitting, func(a, b *problem) int { return cmp.Compare(a.mark, b.mark) })
	return fitting
}

// consoleLine starts with the level and keeps the page's text on that line, so it cannot pass for another.
func consoleLine(p *problem, at place, origin string) string {
	m := p.message
	line := "[" + m.level + "] " + text.Clip(mask.Text(m.text), 2*maxTextBytes) + times(p.count)
	switch {
	case at.Source == "", at.Library && m.kind != fromException:
		return line
	case m.level == levelError && at.Code != "":
		return line + "\n" + at.withCode(origin)
	}
	return line + " (" + at.label(origin) + ")"
}
