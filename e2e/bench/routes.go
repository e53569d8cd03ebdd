//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"porthole/e2e/internal/rig"
)

// route calls a tool through one of Porthole's interfaces.
type route func(tool string, given args) answer

// answer is a reply's text, and how long the interface's client waited for it.
type answer struct {
	Text         string
	Milliseconds float64
}

func (c *client) timedCall(tool string, given args) (a answer) {
	a.Milliseconds = milliseconds(func() { a.Text = c.call(tool, given) })
	return a
}

func overStdio(_ *lab, h home) route { return connect(h.porthole("mcp")).timedCall }

func overShell(_ *lab, h home) route {
	return func(tool string, given args) (a answer) {
		call := h.porthole("call", tool, string(got(json.Marshal(given))))
		a.Milliseconds = milliseconds(func() { a.Text = output(call) })
		return a
	}
}

// order is a call for the part of this program that runs in the workspace machine.
type order struct {
	Tool  string
	Given args
}

// overShim runs a copy of this program in the workspace machine, where an agent and its dev server would be.
func overShim(l *lab, h home) route {
	h.write("bench", string(got(os.ReadFile(got(os.Executable())))))
	agent := h.porthole("run", "--", "./bench", "-in-machine", l.server.Listener.Addr().String())
	agent.Stderr = os.Stderr
	orders, answers := json.NewEncoder(got(agent.StdinPipe())), json.NewDecoder(got(agent.StdoutPipe()))
	must(agent.Start())
	return func(tool string, given args) (a answer) {
		must(orders.Encode(order{tool, given}))
		must(answers.Decode(&a))
		return a
	}
}

// obeyInMachine serves the site at the address that it has outside, and times each order there.
func obeyInMachine(siteAddress string) {
	listener, server := got(net.Listen("tcp", siteAddress)), &http.Server{Handler: newSite(), ReadHeaderTimeout: time.Minute}
	go func() { must(server.Serve(listener)) }()
	shim := connect(exec.Command("python3", "/mnt/bromure-meta/bromure-browser-mcp.py"))
	for orders := json.NewDecoder(os.Stdin); orders.More(); {
		var next order
		must(orders.Decode(&next))
		must(json.NewEncoder(os.Stdout).Encode(shim.timedCall(next.Tool, next.Given)))
	}
}

// overRelay goes through a real ssh and sshd, joined by a pipe. The sshd runs as a made-up user, so it needs no privileges.
func overRelay(l *lab, remote home) route {
	local := l.newHome()
	key := filepath.Join(local.dir, "key")
	output(local.command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key))
	users := local.write("passwd", "dev:*:1000:1000::/:/bin/sh\n")
	server := local.write("sshd_config", fmt.Sprintf("HostKey %s\nAuthorizedKeysFile %[1]s.pub\nStrictModes no\nSetEnv %s\n",
		key, strings.Join(remote.env[1:], " ")))
	client := local.write("ssh_config", fmt.Sprintf("IdentityFile %s\nUserKnownHostsFile %[1]s.hosts\nStrictHostKeyChecking no\n"+
		"ProxyCommand bwrap --dev-bind / / --unshare-user --uid 1000 --ro-bind %s /etc/passwd /usr/sbin/sshd -i -f %s\n", key, users, server))
	local.write("ssh", fmt.Sprintf("#!/bin/sh\nexec %s -F %s \"$@\"\n", got(exec.LookPath("ssh")), client))
	local.env = append(local.env, "PATH="+local.dir+":"+os.Getenv("PATH"))

	agent := connect(remote.porthole("mcp"))
	must(local.porthole("relay", "dev@remote", "--remote-program", rig.Path("bin/porthole")).Start())
	await("the relay", func() bool { return remote.status().Relayed })
	return agent.timedCall
}
