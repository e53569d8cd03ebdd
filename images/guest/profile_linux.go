package guest

import "io"

// siteDir is where Chromium keeps the data of sites.
const siteDir = ProfileDir + "/Default"

func (a *agent) putProfile(s *stream, _ any) error {
	a.chromiumTurn.Lock()
	defer a.chromiumTurn.Unlock()
	if err := a.makeUserDirs(ProfileDir, siteDir); err != nil {
		return err
	}
	if err := s.reply(nil); err != nil {
		return err
	}
	err := unpackStorage(siteDir, s, a.owner)
	// The client reads the outcome only when it has sent everything.
	_, _ = io.Copy(io.Discard, s)
	if err != nil {
		return err
	}
	files, err := listStorage(siteDir)
	if err != nil {
		return err
	}
	return s.reply(files.stamp())
}

func (a *agent) openProfile(s *stream, known string) error {
	archive, stamp, err := snapshotStorage(siteDir, known)
	if err != nil {
		return err
	}
	if err := s.reply(profileSnapshot{Stamp: stamp, Size: uint64(len(archive))}); err != nil {
		return err
	}
	// A reply now would pass for content. The client notices a short archive.
	_, _ = s.Write(archive)
	return nil
}
