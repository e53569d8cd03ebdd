package view

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/url"

	"github.com/chromedp/cdproto/security"

	"porthole/harness/api"
	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

const (
	maxChain = 10
	maxNames = 8
)

// describeSite reports Chromium's own verdict on a tab's connection.
func describeSite(ctx context.Context, session *cdp.Session, address string) (*api.Site, error) {
	states := make(chan *security.VisibleSecurityState, 1)
	defer cdp.On(session, security.VisibleSecurityStateChanged, func(event security.EventVisibleSecurityStateChanged) {
		offer(states, event.VisibleSecurityState)
	})()
	// Enabling the domain reports the present state.
	cdp.Send(session, security.Disable, cdp.Empty{})
	if err := cdp.Do(ctx, session, security.Enable, cdp.Empty{}); err != nil {
		return nil, err
	}
	site := &api.Site{Origin: originOf(address), Certificates: []api.Certificate{}}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case state := <-states:
		if state == nil || state.CertificateSecurityState == nil {
			return site, nil
		}
		site.Trusted = state.SecurityState == security.StateSecure
		chain := state.CertificateSecurityState.Certificate
		for _, encoded := range chain[:min(len(chain), maxChain)] {
			site.Certificates = append(site.Certificates, describeCertificate(encoded))
		}
		return site, nil
	}
}

func describeCertificate(encoded string) api.Certificate {
	der, _ := base64.StdEncoding.DecodeString(encoded)
	described := api.Certificate{Subject: "A certificate that cannot be read", Names: []string{}, SHA256: fmt.Sprintf("% X", sha256.Sum256(der))}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return described
	}
	described.Subject = text.Clip(cmp.Or(certificate.Subject.CommonName, certificate.Subject.String()), 200)
	described.Issuer = text.Clip(cmp.Or(certificate.Issuer.CommonName, certificate.Issuer.String()), 200)
	described.Expires = certificate.NotAfter.Format("2 January 2006")
	for _, name := range certificate.DNSNames[:min(len(certificate.DNSNames), maxNames)] {
		described.Names = append(described.Names, text.Clip(name, 100))
	}
	if more := len(certificate.DNSNames) - maxNames; more > 0 {
		described.Names = append(described.Names, fmt.Sprintf("and %d more", more))
	}
	return described
}

// originOf returns the host and port of an address, or "" if it has none.
func originOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return text.Clip(parsed.Host, 300)
}
