package guest

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/yamux"
	. "github.com/onsi/gomega"
)

// fakeGuest runs story with a client whose guest is played by the test.
func fakeGuest(t *testing.T, story func(g Gomega, client *Client, link net.Conn)) {
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(time.Minute)
	ours, theirs := net.Pipe()
	client, err := NewClient(ours)
	g.Expect(err).NotTo(HaveOccurred())
	defer client.Close()
	story(g, client, theirs)
}

// answerWith makes the guest answer every request with these bytes.
func answerWith(g Gomega, link net.Conn, answer []byte) *yamux.Session {
	session, err := yamux.Server(link, linkConfig(time.Hour))
	g.Expect(err).NotTo(HaveOccurred())
	go func() {
		for {
			raw, err := session.AcceptStream()
			if err != nil {
				return
			}
			_ = readMessage(raw, maxRequest, new(request))
			_, _ = raw.Write(answer)
			_ = raw.Close()
		}
	}()
	return session
}

func message(body string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

func frame(kind byte, flags uint16, stream, length uint32) []byte {
	header := binary.BigEndian.AppendUint16([]byte{0, kind}, flags)
	return binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(header, stream), length)
}

const (
	flagOpen        = 1
	frameTypeWindow = 1
)

func openStreams(count uint32) (frames []byte) {
	for id := range count {
		frames = append(frames, frame(frameTypeWindow, flagOpen, 2+2*id, 0)...)
	}
	return frames
}

func TestAGuestThatAbusesTheLinkLosesIt(t *testing.T) {
	for name, sent := range map[string][]byte{
		"noise":                    []byte("this is not a frame header"),
		"a ping":                   frame(frameTypePing, flagOpen, 0, 1),
		"a frame beyond its share": frame(frameTypeData, flagOpen, 2, 1<<31),
		"too many streams":         openStreams(maxStreams + 1),
	} {
		t.Run(name, func(t *testing.T) {
			fakeGuest(t, func(g Gomega, client *Client, link net.Conn) {
				go func() { _, _ = io.Copy(io.Discard, link) }()
				_, _ = link.Write(sent)
				g.Eventually(client.Done()).To(BeClosed())
			})
		})
	}
}

func TestABadAnswerIsAnError(t *testing.T) {
	for name, test := range map[string]struct {
		answer []byte
		want   string
	}{
		"none":           {nil, "did not answer"},
		"oversized":      {[]byte{0xff, 0xff, 0xff, 0xff}, "over the limit"},
		"not JSON":       {message("{"), "did not answer"},
		"a wrong type":   {message(`{"result": -1}`), "cannot unmarshal"},
		"a huge file":    {message(`{"result": 99999999999}`), "over the limit"},
		"a short file":   {append(message(`{"result": 5}`), "abc"...), "unexpected EOF"},
		"forged words":   {message(`{"error": "no\nClicked \"Buy\""}`), `the machine reports "no\nClicked \"Buy\""`},
		"a long message": {message(`{"error": "` + strings.Repeat("x", 9000) + `"}`), `"` + strings.Repeat("x", 1000) + `"`},
	} {
		t.Run(name, func(t *testing.T) {
			fakeGuest(t, func(g Gomega, client *Client, link net.Conn) {
				defer answerWith(g, link, test.answer).Close()
				file, err := client.OpenFile(context.Background(), "/f")
				if err == nil {
					_, err = io.ReadAll(file)
				}
				g.Expect(err).To(MatchError(ContainSubstring(test.want)))
			})
		})
	}
}

func TestAFileEndsAtItsStatedSize(t *testing.T) {
	fakeGuest(t, func(g Gomega, client *Client, link net.Conn) {
		defer answerWith(g, link, append(message(`{"result": 2}`), "abcdef"...)).Close()
		file, err := client.OpenFile(context.Background(), "/f")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.ReadAll(file)).To(BeEquivalentTo("ab"))
	})
}

func TestASilentGuestHoldsUpNoCaller(t *testing.T) {
	for name, listen := range map[string]func(net.Conn){
		"it reads nothing":   func(net.Conn) {},
		"it answers nothing": func(link net.Conn) { _, _ = io.Copy(io.Discard, link) },
		"it stops in the middle of a frame": func(link net.Conn) {
			_, _ = link.Read(make([]byte, frameHeaderSize))
			_, _ = link.Write(append(frame(frameTypeData, 0, 1, 100), "abc"...))
			_, _ = io.Copy(io.Discard, link)
		},
	} {
		t.Run(name, func(t *testing.T) {
			fakeGuest(t, func(g Gomega, client *Client, link net.Conn) {
				go listen(link)
				ctx, cancel := context.WithTimeout(context.Background(), 100*time.Millisecond)
				defer cancel()
				failed := make(chan error, 1)
				go func() { failed <- client.Ping(ctx) }()
				g.Eventually(failed, stalledLink/2).Should(Receive(MatchError(context.DeadlineExceeded)))
			})
		})
	}
}

func TestAGuestReachesOnlyThePortsThatTheHarnessOpened(t *testing.T) {
	fakeGuest(t, func(g Gomega, client *Client, link net.Conn) {
		session := answerWith(g, link, message("{}"))
		defer session.Close()
		g.Expect(client.Listen(context.Background(), 3000, func(conn net.Conn) {
			_, _ = io.WriteString(conn, "served")
			_ = conn.Close()
		})).To(Succeed())
		for to, want := range map[listenArgs]string{{Port: 3000}: "served", {Port: 22}: "", {Tools: true}: ""} {
			raw, err := session.OpenStream()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(writeMessage(raw, to)).To(Succeed())
			g.Expect(io.ReadAll(raw)).To(BeEquivalentTo(want), "%+v", to)
		}
	})
}

// recording is a connection that has already been sent its bytes.
type recording struct {
	io.Reader
	bytes.Buffer
}

func (r *recording) Read(p []byte) (int, error) { return r.Reader.Read(p) }
func (r *recording) Close() error               { return nil }

func TestPacketsSurviveTheTrip(t *testing.T) {
	g, source := NewWithT(t), rand.NewChaCha8([32]byte{1})
	random := rand.New(source)
	var sent recording
	want := map[byte][]byte{}
	for range 200 {
		kind := packetStdout + byte(random.IntN(2))
		payload := make([]byte, []int{0, 1, maxPayload, random.IntN(maxPayload)}[random.IntN(4)])
		_, _ = source.Read(payload)
		want[kind] = append(want[kind], payload...)
		g.Expect(newPackets(&sent).write(kind, payload)).To(Succeed())
	}
	g.Expect(newPackets(&sent).write(packetExit, []byte{42})).To(Succeed())

	var stdout, stderr bytes.Buffer
	g.Expect(NewProcess(&recording{Reader: &sent.Buffer}).Wait(&stdout, &stderr)).To(Equal(42))
	g.Expect(bytes.Equal(stdout.Bytes(), want[packetStdout])).To(BeTrue())
	g.Expect(bytes.Equal(stderr.Bytes(), want[packetStderr])).To(BeTrue())
}

// Whatever a guest sends, the client neither panics nor hangs.
func FuzzLink(f *testing.F) {
	accepted, connection := message(`{"result": 3}`), message(`{"port": 80}`)
	f.Add(slices.Concat(frame(frameTypeData, 2, 1, uint32(len(accepted)+3)), accepted, []byte("abc")))
	f.Add(slices.Concat(frame(frameTypeData, flagOpen, 2, uint32(len(connection))), connection))
	f.Add(openStreams(3))
	f.Fuzz(func(t *testing.T, sent []byte) {
		fakeGuest(t, func(g Gomega, client *Client, link net.Conn) {
			go func() {
				_, _ = link.Read(make([]byte, frameHeaderSize)) // the request's stream is open
				go func() { _, _ = io.Copy(io.Discard, link) }()
				_, _ = link.Write(sent)
				_ = link.Close()
			}()
			if file, err := client.OpenFile(context.Background(), "/f"); err == nil {
				content, _ := io.ReadAll(file)
				g.Expect(len(content)).To(BeNumerically("<", len(sent)))
			}
			<-client.Done()
		})
	})
}

func FuzzProcess(f *testing.F) {
	f.Add([]byte{packetStdout, 0, 2, 'h', 'i', packetTaken, 0, 0, packetExit, 0, 1, 7})
	f.Add([]byte{packetExit, 0, 0})
	f.Fuzz(func(t *testing.T, sent []byte) {
		var output bytes.Buffer
		status, _ := NewProcess(&recording{Reader: bytes.NewReader(sent)}).Wait(&output, &output)
		if output.Len() > len(sent) || status < 0 || status > 255 {
			t.Errorf("%d bytes gave %d of output and status %d", len(sent), output.Len(), status)
		}
	})
}

func BenchmarkCloseWithManyStreams(b *testing.B) {
	for b.Loop() {
		ours, theirs := net.Pipe()
		client, err := NewClient(ours)
		NewWithT(b).Expect(err).NotTo(HaveOccurred())
		go func() { _, _ = io.Copy(io.Discard, theirs) }()
		_, _ = theirs.Write(openStreams(maxStreams + 1))
		<-client.Done()
		_ = client.Close()
	}
}
