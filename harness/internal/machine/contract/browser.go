package contract

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
	"porthole/images/guest"
)

func browserMachine(t *testing.T, driver machine.Driver, patience time.Duration) {
	var beats atomic.Int64
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/beat" {
			beats.Add(1)
		}
		_, _ = io.WriteString(w, "Hello from "+r.Host)
	}))
	t.Cleanup(site.Close)
	s := Boot(t, driver, machine.Spec{Role: machine.Browser}, patience)

	s.checkAddress(machine.Browser)
	s.checkFiles()

	var chromium *Chromium
	s.Check("runs Chromium inside Chromium's own sandbox", func(ctx context.Context, g Gomega) {
		chromium = s.StartChromium(ctx, g, "chrome://sandbox")
		chromium.AwaitText(g, ContainSubstring("You are adequately sandboxed"))
	})
	if t.Failed() {
		return
	}
	s.Check("has no debugging port", func(ctx context.Context, g Gomega) {
		g.Expect(s.Shell(ctx, g, "cat /proc/net/tcp*")).NotTo(ContainSubstring(" 0A "), "a socket is listening")
	})
	s.Check("hands the harness connections to a loopback port", func(ctx context.Context, g Gomega) {
		g.Expect(s.Guest.Listen(ctx, 80, func(conn net.Conn) {
			if server, err := net.Dial("tcp", site.Listener.Addr().String()); err == nil {
				_ = guest.Splice(t.Context(), conn, server)
			}
		})).To(Succeed())
		for _, host := range []string{"[::1]", "127.0.0.1"} {
			chromium.Call(g, "Page.navigate", map[string]any{"url": "http://" + host})
			chromium.AwaitText(g, Equal("Hello from "+host))
		}
	})
	s.Check("stands still while paused, and knows the time afterwards", func(ctx context.Context, g Gomega) {
		chromium.Evaluate(g, "(async () => { for (;;) await fetch('/beat', {cache: 'no-store'}) })(); 0")
		g.Eventually(beats.Load).Should(BeNumerically(">", 2))
		g.Expect(s.Pause(ctx)).To(Succeed())
		g.Expect(s.Pause(ctx)).To(Succeed())
		// One request may be on its way, and another thread may be just stopping.
		limit := beats.Load() + 2
		g.Consistently(beats.Load, time.Second).Should(BeNumerically("<=", limit))

		resumed := time.Now()
		g.Expect(s.Resume(ctx)).To(Succeed())
		g.Expect(s.Resume(ctx)).To(Succeed())
		g.Eventually(beats.Load).Should(BeNumerically(">", limit))
		g.Expect(chromium.Evaluate(g, "location.reload()")).To(BeNil())
		g.Expect(s.Shell(ctx, g, "date +%s%3N")).To(WithTransform(parseMillis, BeTemporally(">", resumed.Add(-time.Millisecond))))
	})
	s.Check("sends nothing of its own accord", func(_ context.Context, g Gomega) {
		g.Expect(asText(s.card.sent(etherTypeIPv4))).To(BeEmpty())
	})
	s.Check("says how Chromium ended", func(ctx context.Context, g Gomega) {
		chromium.session = ""
		chromium.Send(g, "Browser.close", nil)
		_, err := io.Copy(io.Discard, chromium.in)
		g.Expect(err).To(MatchError(io.EOF))
		g.Expect(err).To(MatchError(ContainSubstring("status 0")))
	})
	s.Check("is destroyed while paused", func(ctx context.Context, g Gomega) {
		g.Expect(s.Pause(ctx)).To(Succeed())
		g.Expect(s.Close()).To(Succeed())
		g.Expect(s.Done()).To(BeClosed())
		g.Eventually(s.card.ended).Should(BeClosed())
		g.Expect(s.Guest.Ping(ctx)).NotTo(Succeed())
		g.Expect(s.Close()).To(Succeed())
	})
}

func (s *Subject) checkFiles() {
	s.Check("keeps a file and gives it back", func(ctx context.Context, g Gomega) {
		content := make([]byte, 3<<20)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		path, err := s.Guest.PutFile(ctx, "../docs/résumé 1.pdf", bytes.NewReader(content))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(path).To(And(HavePrefix(guest.DataDir), HaveSuffix("/résumé 1.pdf")))
		g.Expect(s.Shell(ctx, g, "wc -c <'"+path+"'")).To(Equal("3145728"), "the machine's user reads it")

		file, err := s.Guest.OpenFile(ctx, path)
		g.Expect(err).NotTo(HaveOccurred())
		defer func() { _ = file.Close() }()
		back, err := io.ReadAll(file)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(bytes.Equal(back, content)).To(BeTrue())

		g.Expect(s.Guest.OpenFile(ctx, path+".missing")).Error().To(MatchError(fs.ErrNotExist))
		g.Expect(s.Guest.OpenFile(ctx, "/dev/zero")).Error().To(MatchError(ContainSubstring("not a regular file")))
	})
}

func parseMillis(text string) (time.Time, error) {
	millis, err := strconv.ParseInt(text, 10, 64)
	return time.UnixMilli(millis), err
}

// asText makes the names in a DNS query legible in a failure.
func asText(frames [][]byte) (texts []string) {
	for _, frame := range frames {
		texts = append(texts, strconv.Quote(string(frame)))
	}
	return texts
}
