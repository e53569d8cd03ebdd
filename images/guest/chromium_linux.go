package guest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// chromiumGrace is how long Chromium has to save its profile and exit once its
// pipe has closed.
const chromiumGrace = 10 * time.Second

func (a *agent) runChromium(s *stream, flags []string) error {
	a.chromiumTurn.Lock()
	defer a.chromiumTurn.Unlock()

	const home = DataDir + "/home"
	if err := a.makeUserDirs(home, ProfileDir, siteDir, downloadDir); err != nil {
		return err
	}
	if err := errors.Join(
		os.WriteFile(ProfileDir+"/Local State", []byte(localState), 0o644),
		os.WriteFile(siteDir+"/Preferences", []byte(preferences), 0o644),
	); err != nil {
		return err
	}
	commandsIn, commands, err1 := os.Pipe()
	events, eventsOut, err2 := os.Pipe()
	log, logOut, err3 := os.Pipe()
	defer closeAll(commandsIn, commands, events, eventsOut, log, logOut)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}

	cmd := exec.Command(a.chromium, flags...)
	cmd.Env = []string{"HOME=" + home, "PATH=/usr/bin:/bin", "LANG=C.UTF-8"}
	cmd.Stderr = logOut
	cmd.ExtraFiles = []*os.File{commandsIn, eventsOut}
	cmd.SysProcAttr = a.asUser()
	chromium, err := a.children.start(cmd)
	if err != nil {
		return err
	}
	closeAll(commandsIn, eventsOut, logOut)

	var lastWords Tail
	logged := make(chan struct{})
	go func() {
		defer close(logged)
		_, _ = io.Copy(&lastWords, log)
	}()
	if s.reply(nil) == nil {
		carryCDP(s, commands, events, chromium)
	}
	chromium.signal(syscall.SIGKILL)
	<-chromium.done
	// Helpers that outlive Chromium keep its log open.
	_ = log.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	<-logged
	a.chromiumEnd = fmt.Sprintf("Chromium exited with status %d. %s", chromium.exitCode(), &lastWords)
	return nil
}

// carryCDP returns when Chromium has ended, or has had its time to.
func carryCDP(s *stream, commands, events *os.File, chromium *child) {
	hungUp, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(hungUp)
		_, _ = io.Copy(directly(commands), s)
		_ = commands.Close()
	}()
	go func() {
		defer close(drained)
		_, _ = io.Copy(s, directly(events))
	}()
	select {
	case <-hungUp:
	case <-drained:
	}
	select {
	case <-chromium.done:
	case <-time.After(chromiumGrace):
	}
}

func (a *agent) awaitChromiumEnd(s *stream, _ any) error {
	a.chromiumTurn.Lock()
	defer a.chromiumTurn.Unlock()
	return s.reply(a.chromiumEnd)
}
