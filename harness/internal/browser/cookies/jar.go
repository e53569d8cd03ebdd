// Package cookies copies all of a browser's cookies out and in.
package cookies

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/chromedp/cdproto"
	protocol "github.com/chromedp/cdproto/cdp"

	"porthole/harness/internal/browser/cdp"
)

// cookie keeps every attribute that Chromium gives, known to this build or not.
type cookie map[string]any

type list struct {
	Cookies []cookie `json:"cookies"`
}

// Jar is the cookies of the browser whose own session this is.
type Jar struct{ Browser *cdp.Session }

// Cookies returns them as JSON, session cookies included. The same cookies give the same bytes.
func (j Jar) Cookies(ctx context.Context) ([]byte, error) {
	all, err := cdp.Call(ctx, j.Browser, protocol.Command[cdp.Empty, list]{Method: "Storage.getCookies"}, cdp.Empty{})
	if err != nil {
		return nil, err
	}
	var encoded []json.RawMessage
	for _, c := range all.Cookies {
		value, _ := c["value"].(string)
		if _, cut := cdp.Shortened(value); cut > 0 {
			return nil, errors.New("sites have set more than 4 MiB of cookies")
		}
		// Such a cookie belongs to one document, and would come back unpartitioned.
		if c["partitionKeyOpaque"] == true {
			continue
		}
		one, err := json.Marshal(c)
		if err != nil {
			return nil, err
		}
		encoded = append(encoded, one)
	}
	slices.SortFunc(encoded, func(a, b json.RawMessage) int { return bytes.Compare(a, b) })
	return json.Marshal(encoded)
}

// SetCookies adds what Cookies returned. One that this Chromium rejects is left out.
func (j Jar) SetCookies(ctx context.Context, saved []byte) error {
	var all []cookie
	if err := json.Unmarshal(saved, &all); err != nil {
		return err
	}
	// One at a time, because Chromium drops a whole batch over one cookie.
	var replies []cdp.Reply[cdp.Empty]
	for _, c := range all {
		replies = append(replies, cdp.Send(j.Browser, protocol.Command[list, cdp.Empty]{Method: "Storage.setCookies"}, list{[]cookie{asParameter(c)}}))
	}
	for _, reply := range replies {
		_, err := reply.Wait(ctx)
		if _, rejected := errors.AsType[*cdproto.Error](err); err != nil && !rejected {
			return err
		}
	}
	return nil
}

func asParameter(c cookie) cookie {
	c = maps.Clone(c)
	if c["session"] == true {
		delete(c, "expires")
	}
	// Chromium takes a Secure cookie from http://localhost, but will not be told of one.
	if c["secure"] == true && c["sourceScheme"] == "NonSecure" {
		delete(c, "sourceScheme")
	}
	return c
}
