package window

import (
	"context"

	"github.com/ebitengine/purego/objc"
)

// From NSWindow.h and NSApplication.h.
const (
	styleTitled          = 1 << 0
	styleClosable        = 1 << 1
	styleMiniaturizable  = 1 << 2
	styleResizable       = 1 << 3
	styleFullSizeContent = 1 << 15
	backingBuffered      = 2
	titleHidden          = 1
	activationRegular    = 0
)

type nativeWindow struct {
	ctx                  context.Context
	pane                 Pane
	app, window, webView objc.ID
	quitItem             objc.ID
}

// Show runs a window with the pane in it. Call it on the main goroutine. The
// process exits when the window closes or ctx ends.
func Show(ctx context.Context, pane Pane, _ string) error {
	if err := loadFrameworks(); err != nil {
		return err
	}
	send(class("NSAutoreleasePool"), "new") // For the set-up. The run loop has pools of its own.
	w := &nativeWindow{ctx: ctx, pane: pane, app: send(class("NSApplication"), "sharedApplication")}
	delegate, err := w.newDelegate()
	if err != nil {
		return err
	}
	send(w.app, "setActivationPolicy:", activationRegular)
	send(w.app, "setDelegate:", delegate)
	w.addMenus()
	w.open(delegate)
	go func() {
		err := pane.Serve(ctx)
		onMainThread(func() {
			alert(err)
			send(w.app, "terminate:", objc.ID(0))
		})
	}()
	send(w.app, "activateIgnoringOtherApps:", true)
	send(w.app, "run")
	return nil
}

func (w *nativeWindow) newDelegate() (objc.ID, error) {
	method := func(selector string, fn any) objc.MethodDef {
		return objc.MethodDef{Cmd: objc.RegisterName(selector), Fn: fn}
	}
	delegate, err := objc.RegisterClass("PortholeDelegate", objc.GetClass("NSObject"), nil, nil, []objc.MethodDef{
		method("applicationShouldTerminateAfterLastWindowClosed:", func(objc.ID, objc.SEL, objc.ID) bool { return true }),
		method("userContentController:didReceiveScriptMessage:", func(_ objc.ID, _ objc.SEL, _, message objc.ID) {
			w.receive(goString(send(send(message, "body"), "description")))
		}),
		method("webViewWebContentProcessDidTerminate:", func(objc.ID, objc.SEL, objc.ID) { w.load() }),
	})
	return send(objc.ID(delegate), "new"), err
}

func (w *nativeWindow) open(delegate objc.ID) {
	frame := rect{Size: size{1360, 820}}
	configuration := send(class("WKWebViewConfiguration"), "new")
	send(configuration, "setWebsiteDataStore:", send(class("WKWebsiteDataStore"), "nonPersistentDataStore"))
	send(send(configuration, "userContentController"), "addScriptMessageHandler:name:", delegate, nsString("porthole"))
	w.webView = send(alloc("WKWebView"), "initWithFrame:configuration:", frame, configuration)
	send(w.webView, "setNavigationDelegate:", delegate)

	style := styleTitled | styleClosable | styleMiniaturizable | styleResizable | styleFullSizeContent
	w.window = send(alloc("NSWindow"), "initWithContentRect:styleMask:backing:defer:", frame, style, backingBuffered, false)
	send(w.window, "setTitle:", nsString("Porthole"))
	send(w.window, "setTitleVisibility:", titleHidden)
	send(w.window, "setTitlebarAppearsTransparent:", true)
	send(w.window, "setReleasedWhenClosed:", false)
	send(w.window, "setContentMinSize:", size{820, 420}) // The sidebar, and the narrowest terminal and browser.
	send(w.window, "setContentView:", w.webView)
	send(w.window, "center")
	send(w.window, "setFrameAutosaveName:", nsString("Porthole"))
	send(w.window, "makeFirstResponder:", w.webView)
	send(w.window, "makeKeyAndOrderFront:", objc.ID(0))
	w.load()
}

func (w *nativeWindow) load() {
	w.captureKeys(false)
	send(w.webView, "loadRequest:", send(class("NSURLRequest"), "requestWithURL:", nsURL(w.pane.URL())))
}

// addMenus gives the standard items. Without an Edit menu, copy and paste reach no view.
func (w *nativeWindow) addMenus() {
	bar := send(class("NSMenu"), "new")
	menu := func(title string, items ...[3]string) (last objc.ID) {
		list := send(alloc("NSMenu"), "initWithTitle:", nsString(title))
		for _, item := range items {
			last = send(list, "addItemWithTitle:action:keyEquivalent:", nsString(item[0]), objc.RegisterName(item[1]), nsString(item[2]))
		}
		send(send(bar, "addItemWithTitle:action:keyEquivalent:", nsString(title), objc.SEL(0), nsString("")), "setSubmenu:", list)
		return last
	}
	type item = [3]string
	w.quitItem = menu("Porthole", item{"About Porthole", "orderFrontStandardAboutPanel:", ""},
		item{"Hide Porthole", "hide:", "h"}, item{"Quit Porthole", "terminate:", "q"})
	menu("Edit", item{"Undo", "undo:", "z"}, item{"Redo", "redo:", "Z"}, item{"Cut", "cut:", "x"},
		item{"Copy", "copy:", "c"}, item{"Paste", "paste:", "v"}, item{"Select All", "selectAll:", "a"})
	menu("Window", item{"Minimize", "performMiniaturize:", "m"}, item{"Zoom", "performZoom:", ""},
		item{"Enter Full Screen", "toggleFullScreen:", ""})
	send(w.app, "setMainMenu:", bar)
}
