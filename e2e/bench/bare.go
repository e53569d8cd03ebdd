//go:build linux

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

// bare drives the same Chromium over a pipe with no check, wait or isolation. It is the floor.
type bare struct {
	commands *os.File
	messages *bufio.Reader
	session  string
	lastID   int
	loads    int
}

// cdpResult holds the fields of every result that is read.
type cdpResult struct {
	TargetID, SessionID string
	Result              struct{ Value any }
}

func startBare(l *lab) browser {
	home := l.newHome()
	chromium := home.command(l.chromium, "--headless", "--no-sandbox", "--remote-debugging-pipe", "--user-data-dir="+home.dir,
		"--no-first-run", "--disable-sync", "--disable-background-networking", "--disable-component-update", "--no-startup-window")
	theirInput, commands, err := os.Pipe()
	must(err)
	messages, theirOutput, err := os.Pipe()
	must(err)
	chromium.ExtraFiles = []*os.File{theirInput, theirOutput}
	must(chromium.Start())
	must(theirInput.Close())
	must(theirOutput.Close())

	b := &bare{commands: commands, messages: bufio.NewReader(messages)}
	target := b.call("Target.createTarget", args{"url": "about:blank"}).TargetID
	b.session = b.call("Target.attachToTarget", args{"targetId": target, "flatten": true}).SessionID
	b.call("Emulation.setDeviceMetricsOverride", args{"width": 1280, "height": 720, "deviceScaleFactor": 1, "mobile": false})
	b.evaluate("document.readyState") // the blank page's load must not pass for the next one's
	b.call("Page.enable", args{})
	return b
}

func (b *bare) send(method string, params args) {
	b.lastID++
	command := args{"id": b.lastID, "method": method, "params": params, "sessionId": b.session}
	got(b.commands.Write(append(got(json.Marshal(command)), 0)))
}

func (b *bare) receive() (id int, result cdpResult) {
	var message struct {
		ID     int
		Method string
		Result cdpResult
		Error  any
	}
	raw := got(b.messages.ReadBytes(0))
	must(json.Unmarshal(raw[:len(raw)-1], &message))
	if message.Error != nil {
		panic(message.Error)
	}
	if message.Method == "Page.loadEventFired" {
		b.loads++
	}
	return message.ID, message.Result
}

func (b *bare) call(method string, params args) cdpResult {
	b.send(method, params)
	for {
		if id, result := b.receive(); id == b.lastID {
			return result
		}
	}
}

func (b *bare) open(url string) string {
	before := b.loads
	b.call("Page.navigate", args{"url": url})
	for b.loads == before {
		b.receive()
	}
	return ""
}

func (b *bare) evaluate(expression string) string {
	return fmt.Sprint(b.call("Runtime.evaluate", args{"expression": expression, "awaitPromise": true}).Result.Value)
}

func (b *bare) snapshot() string { return b.evaluate("document.body.innerText") }

func (b *bare) ref(_, name string) string {
	return `document.querySelector('[aria-label="` + name + `"]')`
}

func (b *bare) click(ref string) string {
	var x, y float64
	got(fmt.Fscan(strings.NewReader(b.evaluate(`{ const box = `+ref+`.getBoundingClientRect(); box.x + ' ' + box.y }`)), &x, &y))
	event := args{"type": "mousePressed", "x": x + 5, "y": y + 5, "button": "left", "clickCount": 1}
	b.send("Input.dispatchMouseEvent", event)
	event["type"] = "mouseReleased"
	b.call("Input.dispatchMouseEvent", event)
	return ""
}

func (b *bare) fill(ref, value string) string {
	b.evaluate(`{ const field = ` + ref + `; field.focus(); field.select() }`)
	b.call("Input.insertText", args{"text": value})
	return ""
}

func (b *bare) screenshot() string {
	b.call("Page.captureScreenshot", args{"optimizeForSpeed": true})
	return ""
}
