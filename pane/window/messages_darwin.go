package window

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/ebitengine/purego/objc"
)

// From NSApplication.h, NSEvent.h and NSGeometry.h.
const (
	presentationAutoHideDock     = 1 << 0
	presentationDisableSwitching = 1 << 5
	presentationFullScreen       = 1 << 10
	modalOK                      = 1
	eventLeftMouseDown           = 1
	eventLeftMouseDragged        = 6
	edgeMaxY                     = 3
)

// receive does what the page cannot. pane/web/src/host.ts lists the messages.
func (w *nativeWindow) receive(message string) {
	verb, argument, _ := strings.Cut(message, " ")
	query, _ := url.ParseQuery(strings.TrimPrefix(argument, "?"))
	switch verb {
	case "capture", "release":
		w.captureKeys(verb == "capture")
	case "drag":
		event := send(w.app, "currentEvent")
		if kind := get[uint](event, "type"); kind == eventLeftMouseDown || kind == eventLeftMouseDragged {
			send(w.window, "performWindowDragWithEvent:", event)
		}
	case "copy":
		board := send(class("NSPasteboard"), "generalPasteboard")
		send(board, "clearContents")
		send(board, "setString:forType:", nsString(argument), nsString("public.utf8-plain-text"))
	case "share":
		w.share(argument)
	case "save":
		w.save(query)
	case "upload":
		w.upload(query)
	}
}

// captureKeys leaves Command-Q and Command-Tab to the page. macOS gives up
// Command-Tab only together with the Dock, and in full screen it owns the options.
func (w *nativeWindow) captureKeys(capture bool) {
	quitKey, options := "q", uint(0)
	if capture {
		quitKey, options = "", presentationAutoHideDock|presentationDisableSwitching
	}
	send(w.quitItem, "setKeyEquivalent:", nsString(quitKey))
	if get[uint](w.app, "presentationOptions")&presentationFullScreen == 0 {
		send(w.app, "setPresentationOptions:", options)
	}
}

func (w *nativeWindow) share(address string) {
	link := nsURL(address)
	if link == 0 {
		return
	}
	picker := send(alloc("NSSharingServicePicker"), "initWithItems:", send(class("NSArray"), "arrayWithObject:", link))
	mouse := get[point](w.window, "mouseLocationOutsideOfEventStream")
	at := rect{get[point](w.webView, "convertPoint:fromView:", mouse, objc.ID(0)), size{1, 1}}
	send(picker, "showRelativeToRect:ofView:preferredEdge:", at, w.webView, edgeMaxY)
}

func (w *nativeWindow) save(query url.Values) {
	panel := send(class("NSSavePanel"), "savePanel")
	send(panel, "setNameFieldStringValue:", nsString(filepath.Base(query.Get("name"))))
	if get[int](panel, "runModal") == modalOK {
		path := goString(send(send(panel, "URL"), "path"))
		inBackground(func() error { return w.pane.Save(w.ctx, query, path) })
	}
}

func (w *nativeWindow) upload(query url.Values) {
	panel := send(class("NSOpenPanel"), "openPanel")
	send(panel, "setAllowsMultipleSelection:", query.Get("multiple") == "true")
	if get[int](panel, "runModal") != modalOK {
		return
	}
	chosen := send(panel, "URLs")
	var paths []string
	for i := range get[uint](chosen, "count") {
		paths = append(paths, goString(send(send(chosen, "objectAtIndex:", i), "path")))
	}
	inBackground(func() error { return w.pane.Upload(w.ctx, query, paths) })
}

func inBackground(work func() error) {
	go func() {
		err := work()
		onMainThread(func() { alert(err) })
	}()
}

func alert(err error) {
	if err == nil {
		return
	}
	box := send(send(class("NSAlert"), "new"), "autorelease")
	send(box, "setMessageText:", nsString(strings.ToValidUTF8(err.Error(), "?")))
	send(box, "runModal")
}
