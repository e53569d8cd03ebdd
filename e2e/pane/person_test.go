package pane_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"porthole/e2e/internal/rig"
)

// person has the pane in a window of their own browser. They find controls as a screen reader does, by role and name.
type person struct{ ctx context.Context }

type option func(*person)

func screen(width, height int64, scale float64) option {
	return func(p *person) {
		call(p, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{Width: width, Height: height, DeviceScaleFactor: scale})
	}
}

func colorScheme(name string) option {
	return func(p *person) {
		features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: name}}
		call(p, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	}
}

func script(source string) option {
	return func(p *person) {
		call(p, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: source})
	}
}

// inMacWindow stands in for the native window, and keeps what the page asks of it in hostMessages.
var inMacWindow = script(`hostMessages = []; webkit = {messageHandlers: {porthole: {postMessage: m => hostMessages.push(m)}}}`)

// countingFrames counts the pictures that arrive, in framesSeen.
var countingFrames = script(`framesSeen = 0; createImageBitmap = (decode => blob => (framesSeen++, decode(blob)))(createImageBitmap.bind(window))`)

func arrive(url string, options ...option) *person {
	GinkgoHelper()
	window, err := chromedp.CallBrowser(outer, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", NewWindow: new(true)})
	Expect(err).NotTo(HaveOccurred())
	ctx, leave := chromedp.NewContext(outer, chromedp.WithTargetID(window.TargetID))
	Expect(chromedp.Do(ctx)).To(Succeed())
	p := &person{ctx}
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			GinkgoWriter.Printf("The pane said:\n%s\n", p.Text())
			p.Photograph("failed-" + fmt.Sprint(CurrentSpecReport().LineNumber()))
		}
		leave()
	})
	for _, apply := range append([]option{screen(1200, 700, 1), script(`addEventListener("error", e => window.pageError = e.message)`)}, options...) {
		apply(p)
	}
	call(p, page.Navigate, page.NavigateParams{URL: url})
	Eventually(func() string {
		// The address may be that of a page which leads on to the pane.
		text, _ := chromedp.Run(ctx, chromedp.Evaluate[string]("document.body.innerText"))
		return text
	}).Should(ContainSubstring("192.168.127.2"))
	DeferCleanup(func() { Expect(read[string](p, `window.pageError ?? ""`)).To(BeEmpty()) })
	return p
}

func try[P, R any](p *person, command cdp.Command[P, R], params P) (R, error) {
	ctx, cancel := context.WithTimeout(p.ctx, rig.Patience)
	defer cancel()
	return chromedp.Call(ctx, command, params)
}

func call[P, R any](p *person, command cdp.Command[P, R], params P) R {
	GinkgoHelper()
	result, err := try(p, command, params)
	Expect(err).NotTo(HaveOccurred(), command.Method)
	return result
}

// read evaluates an expression in the pane's page.
func read[T any](p *person, expression string) (value T) {
	GinkgoHelper()
	reply := call(p, runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ReturnByValue: new(true), AwaitPromise: new(true)})
	if reply.ExceptionDetails != nil {
		Fail(reply.ExceptionDetails.Exception.Description)
	}
	Expect(json.Unmarshal(reply.Result.Value, &value)).To(Succeed())
	return value
}

func (p *person) Text() string { return read[string](p, "document.body.innerText") }

func (p *person) Address() string {
	return read[string](p, `document.querySelector("[aria-label=Address]").value`)
}

func (p *person) Focused() string {
	return read[string](p, `document.activeElement.ariaLabel ?? document.activeElement.innerText`)
}

// Pixel returns the colour of the page's picture at a point, as "red", "green", "blue", or its numbers.
func (p *person) Pixel(x, y int) string {
	return read[string](p, fmt.Sprintf(`{
		const probe = new OffscreenCanvas(1, 1).getContext("2d");
		probe.drawImage(document.querySelector(".picture canvas"), %d * -devicePixelRatio, %d * -devicePixelRatio);
		const rgb = [...probe.getImageData(0, 0, 1, 1).data].slice(0, 3);
		({"1,0,0": "red", "0,1,0": "green", "0,0,1": "blue"})[rgb.map(v => Math.round(v / 255))] ?? rgb.join();
	}`, x, y))
}

type box struct{ X, Y, Width, Height float64 }

func (b box) middle() (x, y float64) { return b.X + b.Width/2, b.Y + b.Height/2 }

func (p *person) lookFor(role, name string) (box, bool) {
	GinkgoHelper()
	document := call(p, runtime.Evaluate, runtime.EvaluateParams{Expression: "document"}).Result.ObjectID
	found := call(p, accessibility.QueryAXTree, accessibility.QueryAXTreeParams{ObjectID: document, Role: role, AccessibleName: name})
	for _, node := range found.Nodes {
		model, err := try(p, dom.GetBoxModel, dom.GetBoxModelParams{BackendNodeID: node.BackendDOMNodeID})
		if err == nil && !node.Ignored {
			edge := model.Model.Border
			return box{edge[0], edge[1], edge[4] - edge[0], edge[5] - edge[1]}, true
		}
	}
	return box{}, false
}

// Finds waits for a control, and returns its place in the window.
func (p *person) Finds(role, name string) (found box) {
	GinkgoHelper()
	Eventually(func() (shown bool) {
		found, shown = p.lookFor(role, name)
		return shown
	}).Should(BeTrue(), "no %s named %q", role, name)
	return found
}

// Misses waits until a control has gone.
func (p *person) Misses(role, name string) {
	GinkgoHelper()
	Eventually(func() bool {
		_, shown := p.lookFor(role, name)
		return shown
	}).Should(BeFalse(), "a %s named %q is shown", role, name)
}

func (p *person) Reads(text string) {
	GinkgoHelper()
	Eventually(p.Text).Should(ContainSubstring(text))
}

func (p *person) mouse(kind input.DispatchMouseEventType, x, y float64, button input.MouseButton, clicks int64) {
	GinkgoHelper()
	event := input.DispatchMouseEventParams{Type: kind, X: x, Y: y, Button: button, ClickCount: clicks}
	if kind != input.DispatchMouseEventTypeMouseReleased {
		event.Buttons = map[input.MouseButton]int64{input.MouseButtonLeft: 1, input.MouseButtonRight: 2}[button]
	}
	call(p, input.DispatchMouseEvent, event)
}

func (p *person) MoveTo(x, y float64) {
	GinkgoHelper()
	p.mouse(input.DispatchMouseEventTypeMouseMoved, x, y, input.MouseButtonNone, 0)
}

func (p *person) press(x, y float64, button input.MouseButton, clicks int64) {
	GinkgoHelper()
	p.MoveTo(x, y)
	for click := range clicks {
		p.mouse(input.DispatchMouseEventTypeMousePressed, x, y, button, click+1)
		p.mouse(input.DispatchMouseEventTypeMouseReleased, x, y, button, click+1)
	}
}

func (p *person) ClickAt(x, y float64)       { p.press(x, y, input.MouseButtonLeft, 1) }
func (p *person) DoubleClickAt(x, y float64) { p.press(x, y, input.MouseButtonLeft, 2) }
func (p *person) RightClickAt(x, y float64)  { p.press(x, y, input.MouseButtonRight, 1) }

func (p *person) Click(role, name string) {
	GinkgoHelper()
	p.ClickAt(p.Finds(role, name).middle())
}

func (p *person) Drag(x, y, byX, byY float64) {
	GinkgoHelper()
	const steps = 5
	p.MoveTo(x, y)
	p.mouse(input.DispatchMouseEventTypeMousePressed, x, y, input.MouseButtonLeft, 1)
	for step := 1.0; step <= steps; step++ {
		p.mouse(input.DispatchMouseEventTypeMouseMoved, x+byX*step/steps, y+byY*step/steps, input.MouseButtonLeft, 0)
	}
	p.mouse(input.DispatchMouseEventTypeMouseReleased, x+byX, y+byY, input.MouseButtonLeft, 1)
}

func (p *person) Wheel(x, y, by float64) {
	// cdproto would leave out the delta of 0. A wheel does not wait, and the page's position tells whether it turned.
	go func() {
		_, _ = try(p, cdp.Command[map[string]any, cdp.Empty]{Method: input.CommandDispatchMouseEvent},
			map[string]any{"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": by})
	}()
}

// Page turns a point of the page's picture into a point of the window.
func (p *person) Page(x, y float64) (float64, float64) {
	GinkgoHelper()
	view := p.Finds("image", "Browser view")
	return view.X + x, view.Y + y
}

var (
	modifierBits = map[string]int64{"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
	keyCodes     = map[string]int64{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "End": 35, "Home": 36, "ArrowLeft": 37, "ArrowUp": 38,
		"ArrowRight": 39, "ArrowDown": 40, "F6": 117, "F12": 123, "=": 187, ",": 188, "-": 189, "[": 219, "]": 221,
	}
)

// Press presses chords such as "Alt+l" and "Enter".
func (p *person) Press(chords ...string) {
	GinkgoHelper()
	for _, chord := range chords {
		parts := strings.Split(chord, "+")
		key := parts[len(parts)-1]
		event := input.DispatchKeyEventParams{Key: key, Code: key, WindowsVirtualKeyCode: keyCodes[key]}
		if upper := strings.ToUpper(key); event.WindowsVirtualKeyCode == 0 {
			event.Code, event.WindowsVirtualKeyCode = "Key"+upper, int64(upper[0])
		}
		for _, modifier := range parts[:len(parts)-1] {
			event.Modifiers |= modifierBits[modifier]
		}
		if key == "Enter" {
			event.Text = "\r"
		}
		p.strike(event)
	}
}

func (p *person) strike(event input.DispatchKeyEventParams) {
	GinkgoHelper()
	event.Type = input.DispatchKeyEventTypeKeyDown
	call(p, input.DispatchKeyEvent, event)
	event.Type, event.Text = input.DispatchKeyEventTypeKeyUp, ""
	call(p, input.DispatchKeyEvent, event)
}

// Type presses a key for each character.
func (p *person) Type(text string) {
	GinkgoHelper()
	for _, character := range strings.Split(text, "") {
		p.strike(input.DispatchKeyEventParams{Key: character, Text: character})
	}
}

// Enter gives a whole line at once, as dictation does, and presses Return.
func (p *person) Enter(line string) {
	GinkgoHelper()
	call(p, input.InsertText, input.InsertTextParams{Text: line})
	p.Press("Enter")
}

func (p *person) Visit(address string) {
	GinkgoHelper()
	p.Click("textbox", "Address")
	p.Press("Control+a")
	p.Enter(address)
}

func (p *person) Run(command string) {
	GinkgoHelper()
	p.Click("region", "Terminal")
	Eventually(p.Text).Should(MatchRegexp(`[$#]\s`), "the shell's prompt")
	p.Type(command)
	p.Press("Enter")
}

// Clipboard reads the person's own clipboard.
func (p *person) Clipboard() string {
	GinkgoHelper()
	origin := read[string](p, "location.origin")
	_, err := chromedp.CallBrowser(outer, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted, Origin: origin,
	})
	Expect(err).NotTo(HaveOccurred())
	return read[string](p, "navigator.clipboard.readText()")
}

// Photograph saves a screenshot, if PORTHOLE_SCREENSHOTS names a folder for them.
func (p *person) Photograph(name string) {
	GinkgoHelper()
	if dir := os.Getenv("PORTHOLE_SCREENSHOTS"); dir != "" {
		picture := call(p, page.CaptureScreenshot, page.CaptureScreenshotParams{})
		Expect(os.WriteFile(filepath.Join(dir, name+".png"), picture.Data, 0o644)).To(Succeed())
	}
}
