//go:build linux

// Bench measures Porthole beside its peers and beside bare CDP, and prints Markdown tables.
// Run it with `make bench` on a quiet machine.
//
// A measurement that goes wrong panics, so that no wrong figure is printed.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"porthole/e2e/internal/netns"
)

func main() {
	parts := map[string]func(*lab){
		"peers": measurePeers, "interfaces": measureInterfaces, "pages": measurePages,
		"network": measureNetwork, "workspaces": measureWorkspaces, "idle": measureIdle,
	}
	const allParts = "peers,interfaces,pages,network,workspaces,idle"

	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	chosen := flags.String("parts", allParts, "what to measure")
	rounds := flags.Int("rounds", 3, "how often to repeat each measurement")
	inMachine := flags.String("in-machine", "", "be the part that runs in the workspace machine, with the site at this address")
	must(flags.Parse(os.Args[1:]))
	log.SetFlags(0)
	if *inMachine != "" {
		obeyInMachine(*inMachine)
		return
	}
	names := strings.Split(*chosen, ",")
	if *rounds < 1 || slices.ContainsFunc(names, func(name string) bool { return parts[name] == nil }) {
		log.Fatalf("-rounds must be at least 1, and -parts some of %s", allParts)
	}

	must(netns.Enter())
	lab := newLab(*rounds)
	defer lab.close()
	fmt.Println(lab.describe())
	for _, name := range names {
		began := time.Now()
		parts[name](lab)
		lab.reset()
		log.Printf("(%s took %.0f s)", name, time.Since(began).Seconds())
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func got[T any](value T, err error) T {
	must(err)
	return value
}

// expect makes sure that what was timed really happened.
func expect(text, wanted string) {
	if !strings.Contains(text, wanted) {
		panic(fmt.Sprintf("expected %q in: %.2000s", wanted, text))
	}
}

// await polls, so it belongs outside of what is timed.
func await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("gave up waiting for " + what)
		}
	}
}
