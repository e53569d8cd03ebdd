package guest

import (
	"context"
	"fmt"
	"io"
)

const (
	opPutProfile  = "put-profile"
	opOpenProfile = "open-profile"
)

// MaxProfile bounds the sites' storage that a machine hands over.
const MaxProfile = 256 << 20

// ProfileFlag makes Chromium write localStorage within a second of a change.
// Without it a busy site's storage is written once a minute.
const ProfileFlag = "--enable-aggressive-domstorage-flushing"

// profileSnapshot announces an archive of the profile.
type profileSnapshot struct {
	// Stamp differs whenever the content does.
	Stamp string `json:"stamp"`
	// Size is zero when the stamp is the one that the client has.
	Size uint64 `json:"size"`
}

// PutProfile waits until Chromium has ended, replaces the sites' storage with
// an archive from OpenProfile, and returns the stamp of the result.
func (c *Client) PutProfile(ctx context.Context, archive io.Reader) (stamp string, err error) {
	s, err := c.request(ctx, opPutProfile, nil, nil)
	if err != nil {
		return "", err
	}
	err = s.upload(ctx, archive, &stamp)
	return stamp, err
}

// OpenProfile returns an archive of the sites' storage as it was at one
// instant, and its stamp. The archive is nil if the stamp is still known.
func (c *Client) OpenProfile(ctx context.Context, known string) (archive io.ReadCloser, stamp string, err error) {
	var snapshot profileSnapshot
	s, err := c.request(ctx, opOpenProfile, known, &snapshot)
	if err != nil {
		return nil, "", err
	}
	if snapshot.Size == 0 {
		return nil, known, s.Close()
	}
	if snapshot.Size > MaxProfile {
		_ = s.Close()
		return nil, "", fmt.Errorf("a profile of %d bytes is over the limit of %d", snapshot.Size, MaxProfile)
	}
	return s.download(ctx, snapshot.Size), snapshot.Stamp, nil
}
