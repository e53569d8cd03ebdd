package vsockmcp_test

import (
	"bufio"
	"encoding/json"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	. "github.com/onsi/gomega"

	"porthole/vsockmcp"
)

const awkwardText = "\"\"\" \\N{x} \\ ' \n \u2028 <é😀> \x00"

// shimRig is a running shim, with the test as both its client and its harness.
type shimRig struct {
	Gomega
	cmd    *exec.Cmd
	socket string
	client lineConn
}

type lineConn struct {
	Gomega
	io.WriteCloser
	in *bufio.Reader
}

func (c lineConn) say(text string) { c.Expect(io.WriteString(c, text)).Error().NotTo(HaveOccurred()) }

func (c lineConn) hear() string {
	line, err := c.in.ReadString('\n')
	c.ExpectWithOffset(1, err).NotTo(HaveOccurred())
	return line
}

func startShim(t *testing.T) *shimRig {
	t.Parallel()
	g := NewWithT(t)
	dir, err := os.MkdirTemp("", "shim") // short, for the socket
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	r := &shimRig{Gomega: g, socket: filepath.Join(dir, "s")}
	program, err := vsockmcp.Shim{
		Endpoint:     vsockmcp.Endpoint{Path: r.socket},
		Server:       &mcp.Implementation{Name: "porthole", Version: "1"},
		Instructions: awkwardText,
		Tools:        []*mcp.Tool{{Name: "browser_click"}},
	}.Generate()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.WriteFile(filepath.Join(dir, vsockmcp.ShimName), program, 0o600)).To(Succeed())

	r.cmd = exec.CommandContext(t.Context(), "python3", "-I", "-S", filepath.Join(dir, vsockmcp.ShimName))
	r.cmd.Stderr = t.Output()
	stdin, _ := r.cmd.StdinPipe()
	stdout, _ := r.cmd.StdoutPipe()
	g.Expect(r.cmd.Start()).To(Succeed())
	t.Cleanup(func() { _ = r.cmd.Wait() })
	g.Expect(stdout.(*os.File).SetReadDeadline(time.Now().Add(time.Minute))).To(Succeed())
	r.client = lineConn{g, stdin, bufio.NewReader(stdout)}
	return r
}

// accept plays a harness that comes up, and returns once the shim passes its words on.
func (r *shimRig) accept() lineConn {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: r.socket})
	r.Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	r.Expect(listener.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	conn, err := listener.Accept()
	r.Expect(err).NotTo(HaveOccurred())
	r.Expect(conn.SetDeadline(time.Now().Add(time.Minute))).To(Succeed())
	harness := lineConn{r, conn, bufio.NewReader(conn)}
	const hello = `{"jsonrpc":"2.0","method":"notifications/message"}` + "\n"
	harness.say(hello)
	r.Expect(r.client.hear()).To(Equal(hello))
	return harness
}

func shimCall(id, method string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"` + method + `","params":{"protocolVersion":"2025-06-18"}}` + "\n"
}

func TestShimListsItsToolsWithNoHarness(t *testing.T) {
	r := startShim(t)
	r.client.say(shimCall("1", "initialize") + shimCall("2", "tools/list") + shimCall("3", "tools/call"))
	var initialized struct{ Result mcp.InitializeResult }
	r.Expect(json.Unmarshal([]byte(r.client.hear()), &initialized)).To(Succeed())
	r.Expect(initialized.Result.Instructions).To(Equal(awkwardText))
	r.Expect(initialized.Result.ProtocolVersion).To(Equal("2025-06-18"))
	r.Expect(r.client.hear()).To(ContainSubstring("browser_click"))
	r.Expect(r.client.hear()).To(And(ContainSubstring("the call was not made"), ContainSubstring(`"resultType": "complete"`)))

	harness := r.accept()
	r.client.say(shimCall("4", "tools/call"))
	r.Expect(harness.hear()).To(Equal(shimCall("4", "tools/call")), "the refused call is not sent late")
}

func TestShimFailsACallInFlightAndNeverRepeatsIt(t *testing.T) {
	r := startShim(t)
	harness := r.accept()
	r.client.say(shimCall("1", "tools/call") + shimCall(`"1"`, "tools/call") + shimCall("2", "tools/list"))
	for range 3 {
		harness.hear()
	}
	const answered = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
	harness.say(answered + `{"jsonrpc":"2.0","id":"1","resu`)
	r.Expect(harness.Close()).To(Succeed())
	r.Expect(r.client.hear()).To(Equal(answered))
	r.Expect(r.client.hear()).To(And(HavePrefix(`{"jsonrpc": "2.0", "id": "1"`), ContainSubstring("may or may not")))
	r.Expect(r.client.hear()).To(ContainSubstring("browser_click"))

	harness = r.accept()
	r.client.say(shimCall("3", "tools/call"))
	r.Expect(harness.hear()).To(Equal(shimCall("3", "tools/call")))
}

func TestShimOutlivesBadLinesAndAnswersBeforeItExits(t *testing.T) {
	r := startShim(t)
	harness := r.accept()
	r.client.say("\r\nnonsense\n[]\n\xff\n")
	for range 3 {
		r.Expect(r.client.hear()).To(ContainSubstring("not a JSON object"))
	}
	r.client.say(shimCall("{}", "ping") + "\ufeff" + shimCall("7", "tools/call"))
	r.Expect(r.client.Close()).To(Succeed())
	harness.hear()
	r.Expect(harness.hear()).To(ContainSubstring(`"id":7`))
	harness.say(`{"jsonrpc":"2.0","id":7,"result":{}}` + "\n")
	r.Expect(r.client.hear()).To(ContainSubstring(`"id":7`))
	r.Expect(r.cmd.Wait()).To(Succeed())
}

func TestShimGivesABatchOneLineWhateverBecomesOfItsCalls(t *testing.T) {
	r := startShim(t)
	harness := r.accept()
	const cancel = `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`
	r.client.say("[" + strings.Join(strings.Fields(shimCall("1", "tools/call")+shimCall("2", "tools/call")+shimCall("3", "tools/call")), ",") + ",7]\n")
	r.client.say("[" + cancel + "]\n")
	r.Expect(harness.hear()).To(MatchJSON(shimCall("1", "tools/call")))
	for range 3 {
		harness.hear()
	}
	harness.say(`{"jsonrpc":"2.0","id":1,"result":{}}` + "\n")
	r.Expect(harness.Close()).To(Succeed())

	var replies []struct{ ID, Result, Error any }
	r.Expect(json.Unmarshal([]byte(r.client.hear()), &replies)).To(Succeed())
	r.Expect(replies).To(HaveExactElements(
		HaveField("Error", Not(BeNil())), HaveField("ID", 1.0), And(HaveField("ID", 3.0), HaveField("Result", HaveKey("isError")))))
}
