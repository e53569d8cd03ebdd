package contract

import (
	"bufio"
	"context"
	"encoding/json"
	"io"

	. "github.com/onsi/gomega"
)

// Chromium is a bare CDP client with one tab, for one call at a time.
type Chromium struct {
	pipe    io.ReadWriteCloser
	in      *bufio.Reader
	lastID  int
	session string
}

// StartChromium starts the machine's browser, which must have no tab, and opens url.
func (s *Subject) StartChromium(ctx context.Context, g Gomega, url string) *Chromium {
	pipe, err := s.Guest.StartChromium(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	c := &Chromium{pipe: pipe, in: bufio.NewReader(pipe)}
	g.Expect(c.Call(g, "Target.getTargets", nil)["targetInfos"]).To(BeEmpty())
	c.Open(g, url)
	return c
}

// Open makes a new tab the one that calls go to.
func (c *Chromium) Open(g Gomega, url string) {
	c.session = ""
	tab := c.Call(g, "Target.createTarget", map[string]any{"url": url, "newWindow": true})["targetId"]
	c.session, _ = c.Call(g, "Target.attachToTarget", map[string]any{"targetId": tab, "flatten": true})["sessionId"].(string)
}

// Send does not wait for the answer.
func (c *Chromium) Send(g Gomega, method string, params map[string]any) {
	c.lastID++
	message := map[string]any{"id": c.lastID, "method": method, "params": params}
	if c.session != "" {
		message["sessionId"] = c.session
	}
	encoded, err := json.Marshal(message)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.pipe.Write(append(encoded, 0))).Error().NotTo(HaveOccurred())
}

// Call returns the method's result, which is nil if it failed.
func (c *Chromium) Call(g Gomega, method string, params map[string]any) map[string]any {
	c.Send(g, method, params)
	for {
		line, err := c.in.ReadBytes(0)
		g.Expect(err).NotTo(HaveOccurred())
		var message struct {
			ID     int
			Result map[string]any
		}
		g.Expect(json.Unmarshal(line[:len(line)-1], &message)).To(Succeed())
		if message.ID == c.lastID {
			return message.Result
		}
	}
}

// Evaluate returns the awaited value of an expression.
func (c *Chromium) Evaluate(g Gomega, expression string) any {
	answer := c.Call(g, "Runtime.evaluate", map[string]any{"expression": expression, "awaitPromise": true})
	result, _ := answer["result"].(map[string]any)
	return result["value"]
}

// AwaitText waits until the tab's text satisfies the matcher.
func (c *Chromium) AwaitText(g Gomega, matcher OmegaMatcher) {
	g.Eventually(func() any { return c.Evaluate(g, "document.body?.innerText ?? ''") }).Should(matcher)
}
