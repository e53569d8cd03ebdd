package guest

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
)

func (a *agent) putFile(s *stream, name string) (err error) {
	if err := a.makeUserDirs(uploadDir); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(uploadDir, "")
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	if err := a.makeUserDirs(dir); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, filepath.Base(name)), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	defer closeAll(file)
	if err := s.reply(file.Name()); err != nil {
		return err
	}
	if _, err := io.Copy(file, s); err != nil {
		// The client reads the outcome only when it has sent everything.
		_, _ = io.Copy(io.Discard, s)
		if errors.Is(err, syscall.ENOSPC) {
			return errors.New("the browser's disk is full")
		}
		return err
	}
	return s.reply(nil)
}

func (a *agent) openFile(s *stream, path string) error {
	// O_NONBLOCK keeps a named pipe from holding up the open.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer closeAll(file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	if err := s.reply(info.Size()); err != nil {
		return err
	}
	// A reply now would pass for content. The client notices a short file.
	_, _ = io.CopyN(s, file, info.Size())
	return nil
}
