package logs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	cdplog "github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/browser/logs/sourcemap"
)

const (
	levelError = "error"
	levelWarn  = "warn"
	// maxFrames is how deep the search for the author's code goes.
	maxFrames = 12
	// releaseAfter is how many logged objects a renderer keeps alive for a DevTools that never looks at them.
	releaseAfter = 1000
	messageBytes = 200
)

type messageKind int

const (
	fromConsole messageKind = iota
	fromException
	fromBrowser
	// fromNetwork repeats what the network log holds.
	fromNetwork
)

// message is a line of the console. Only count, exceptionID and place change once it is stored.
type message struct {
	mark        Mark
	kind        messageKind
	level, text string
	frames      []frame
	session     *cdp.Session
	exceptionID int64

	count int
	place *place
}

// frame is a place in the code that ran. Lines and columns count from 0.
type frame struct {
	url          string
	script       protocol.ScriptID
	line, column int
}

func (l *Log) watchConsole(s *cdp.Session) {
	record(l, s, runtime.ConsoleAPICalled.Method, l.consoleCalled)
	record(l, s, runtime.ExceptionThrown.Method, l.exceptionThrown)
	record(l, s, runtime.ExceptionRevoked.Method, l.exceptionRevoked)
	record(l, s, cdplog.EntryAdded.Method, l.browserLogged)
}

func (l *Log) consoleCalled(s *cdp.Session, e runtime.EventConsoleAPICalled) bool {
	m := &message{level: "log", text: formatArguments(e.Args), session: s}
	switch e.Type {
	case "endGroup", "clear", "profile", "profileEnd":
		return false
	case "assert":
		m.level, m.text = levelError, "Assertion failed: "+m.text
	case "warning":
		m.level = levelWarn
	case "error", "info", "debug":
		m.level = string(e.Type)
	default:
	}
	for _, argument := range e.Args {
		// Where an error was made says more than where it was caught and logged.
		if argument.Subtype == "error" && m.frames == nil {
			m.frames = framesInText(argument.Description)
		}
		if argument.ObjectID != "" {
			if l.heldObjects++; l.heldObjects%releaseAfter == 0 {
				cdp.Send(s, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "console"})
			}
		}
	}
	m.frames = append(m.frames, framesOf(e.StackTrace)...)
	return l.addMessage(m)
}

func (l *Log) exceptionThrown(s *cdp.Session, e runtime.EventExceptionThrown) bool {
	details := e.ExceptionDetails
	m := &message{
		kind: fromException, level: levelError, text: "Uncaught ", session: s,
		exceptionID: details.ExceptionID, frames: framesOf(details.StackTrace),
	}
	if strings.HasPrefix(details.Text, "Uncaught (in promise)") {
		m.text += "(in promise) "
	}
	if details.Exception == nil {
		m.text += strings.TrimPrefix(details.Text, m.text)
	} else {
		m.text += formatValue(details.Exception)
		if len(m.frames) == 0 {
			m.frames = framesInText(details.Exception.Description)
		}
	}
	if len(m.frames) == 0 && details.URL != "" {
		m.frames = []frame{{details.URL, details.ScriptID, int(details.LineNumber), int(details.ColumnNumber)}}
	}
	return l.addMessage(m)
}

// exceptionRevoked takes back a rejection that the page handled after all.
func (l *Log) exceptionRevoked(s *cdp.Session, e runtime.EventExceptionRevoked) bool {
	if m := l.errors.newest(func(m *message) bool { return m.session == s && m.exceptionID == e.ExceptionID }); m != nil {
		m.count--
	}
	return false
}

func (l *Log) browserLogged(s *cdp.Session, e cdplog.EventEntryAdded) bool {
	entry := e.Entry
	m := &message{kind: fromBrowser, level: "info", text: entry.Text, session: s, frames: framesOf(entry.StackTrace)}
	if entry.Args != nil {
		m.text, _ = substitute(entry.Text, entry.Args)
	}
	switch entry.Level {
	case "error":
		m.level = levelError
	case "warning":
		m.level = levelWarn
	case "verbose":
		m.level = "debug"
	default:
	}
	switch {
	case entry.Source == "worker", isFavicon(entry.URL): // A worker's own session reports its messages.
		return false
	case entry.Source == "network" && entry.NetworkRequestID != "":
		m.kind, m.text, m.frames = fromNetwork, entry.Text+" "+entry.URL, nil
	case entry.Source == "network", strings.Contains(entry.Text, "has been blocked by CORS policy"):
		m.kind = fromNetwork
	}
	return l.addMessage(m)
}

// addMessage folds a repeat into the message before it, unless a reader has already passed that one.
func (l *Log) addMessage(m *message) (isProblem bool) {
	m.text, m.frames, m.count = kept(m.text, maxTextBytes), keptFrames(m.frames), 1
	into := &l.messages
	if m.level == levelError {
		into = &l.errors
	}
	if unread := into.after(l.taken); len(unread) > 0 {
		if previous := unread[len(unread)-1].value; previous.repeatedBy(m) {
			previous.count++
			previous.exceptionID = m.exceptionID
			return m.level == levelError
		}
	}
	m.mark = l.nextMark()
	size := messageBytes + len(m.text)
	for _, f := range m.frames {
		size += len(f.url) + len(f.script)
	}
	into.add(m.mark, size, m)
	return m.level == levelError
}

func (m *message) repeatedBy(next *message) bool {
	return m.kind == next.kind && m.level == next.level && m.text == next.text && slices.Equal(m.frames, next.frames)
}

func framesOf(stack *runtime.StackTrace) (frames []frame) {
	for ; stack != nil; stack = stack.Parent {
		for _, f := range stack.CallFrames {
			if f.URL != "" {
				frames = append(frames, frame{f.URL, f.ScriptID, int(f.LineNumber), int(f.ColumnNumber)})
			}
		}
	}
	return frames
}

var stackLine = regexp.MustCompile(`(?m)^ +at (?:async )?(?:.*? \()??([a-z-]+://\S+):(\d+):(\d+)\)?$`)

// framesInText reads the stack that V8 writes into an error's description.
func framesInText(description string) (frames []frame) {
	for _, match := range stackLine.FindAllStringSubmatch(kept(description, 4*maxTextBytes), maxFrames) {
		line, _ := strconv.Atoi(match[2])
		column, _ := strconv.Atoi(match[3])
		frames = append(frames, frame{url: strings.Clone(match[1]), line: line - 1, column: column - 1})
	}
	return frames
}

// keptFrames returns the frames that may be the author's, or else the top one.
func keptFrames(all []frame) (frames []frame) {
	all = slices.DeleteFunc(all, func(f frame) bool { return len(f.url) > maxURLBytes })
	for _, f := range all {
		if len(frames) < maxFrames && !sourcemap.IsLibrary(f.url) {
			frames = append(frames, f)
		}
	}
	if frames == nil && len(all) > 0 {
		return []frame{all[0]}
	}
	return frames
}
