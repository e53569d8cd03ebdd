package sandbox

import (
	"bufio"
	"io"
	"testing"

	. "github.com/onsi/gomega"

	"porthole/harness/internal/machine"
)

func boot(b *testing.B) *machine.Instance {
	instance, err := machine.Boot(b.Context(), New(), machine.Spec{Role: machine.Browser})
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	return instance
}

func BenchmarkBootAndDestroy(b *testing.B) {
	for b.Loop() {
		_ = boot(b).Close()
	}
}

// The call is one that Chromium answers at once, so most of the time is the link's.
func BenchmarkCDPRoundTrip(b *testing.B) {
	instance := boot(b)
	defer instance.Close()
	pipe, err := instance.Guest.StartChromium(b.Context())
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	replies := bufio.NewReader(pipe)
	call := func() {
		_, _ = io.WriteString(pipe, `{"id":1,"method":"Browser.getVersion"}`+"\x00")
		if _, err := replies.ReadSlice(0); err != nil {
			b.Fatal(err)
		}
	}
	call()
	for b.Loop() {
		call()
	}
}
