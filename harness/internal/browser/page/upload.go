package page

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

// Chooser is a request of the page for files.
type Chooser struct {
	Session  *cdp.Session
	Input    protocol.BackendNodeID
	Multiple bool
}

// Answer gives the chooser files of the browser machine.
func (c Chooser) Answer(ctx context.Context, paths []string) error {
	if len(paths) > 1 && !c.Multiple {
		return fmt.Errorf("The page asks for one file, not %d. Give one path.", len(paths))
	}
	if c.Input == 0 {
		return errors.New("The page asks for a file through the File System Access API, which cannot be answered.")
	}
	described, err := cdp.Call(ctx, c.Session, dom.DescribeNode, dom.DescribeNodeParams{BackendNodeID: c.Input})
	if err != nil {
		return err
	}
	if described.Node != nil && slices.Contains(described.Node.Attributes, "webkitdirectory") {
		return errors.New("The page asks for a folder, and only files can be given. Look for an input that takes files or an archive.")
	}
	return cdp.Do(ctx, c.Session, dom.SetFileInputFiles, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: c.Input})
}

// Upload gives files of the browser machine to a file input, or to the chooser that a click on the element opens.
func (p *Page) Upload(ctx context.Context, out *Outcome, selector string, paths []string, opened func() *Chooser) error {
	names := make([]string, len(paths))
	for i, file := range paths {
		names[i] = text.Quote(path.Base(file), 100)
	}
	// What opened the chooser may have gone with its menu, or ask for a confirmation at each click.
	if open := opened(); open != nil && p.meansLastClick(ctx, selector) {
		p.host.BeforeInput(Point{-1, -1})
		out.Said, out.Quiet = fmt.Sprintf("Gave %s to the open file chooser.", strings.Join(names, ", ")), true
		// An input that the page has let go of needs a new click.
		if err := open.Answer(ctx, paths); !isRefusal(err) {
			return err
		}
		out.Said, out.Quiet = "", false
	}
	var chooser *Chooser
	var name string
	err := p.withElement(ctx, selector, func(e Element) error {
		f, err := e.field(ctx)
		if err == nil && f.Kind == "file" {
			name = f.Name
			chooser, err = f.chooser(ctx)
			return err
		}
		if name, err = e.Name(ctx); err != nil {
			return err
		}
		p.noteClick(e, selector)
		return e.click(ctx, leftClick(), out)
	})
	if err == nil && chooser == nil {
		err = p.until(ctx, Patience/2, func() error {
			if chooser = opened(); chooser == nil {
				return notYet("%s was clicked, but opened no file chooser. Choose a file input, or what opens one.", name)
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	out.Said, out.Quiet = fmt.Sprintf("Gave %s to %s.", strings.Join(names, ", "), name), true
	return chooser.Answer(ctx, paths)
}

func (p *Page) noteClick(e Element, selector string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clicked, p.clickedAs = e, selector
}

// meansLastClick reports whether the selector names what was last clicked, which may have gone since.
func (p *Page) meansLastClick(ctx context.Context, source string) bool {
	s, err := parseSelector(source)
	if err != nil {
		return false
	}
	one, err := p.one(ctx, s)
	p.mu.Lock()
	defer p.mu.Unlock()
	if err != nil {
		return source == p.clickedAs
	}
	return one.element == p.clicked
}

// chooser needs no visible input, since pages hide theirs behind a styled button.
func (f field) chooser(ctx context.Context) (*Chooser, error) {
	var state struct{ Disabled, Multiple bool }
	if err := f.Call(ctx, "function(){return {disabled:this.matches(':disabled'),multiple:this.multiple}}", &state); err != nil {
		return nil, err
	}
	if state.Disabled {
		return nil, notYet("Nothing was done: %s is disabled.", f.Name)
	}
	session, object, release, err := f.Handle(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	described, err := cdp.Call(ctx, session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: object})
	if err != nil {
		return nil, err
	}
	f.doc.page.host.BeforeInput(Point{-1, -1})
	return &Chooser{Session: session, Input: described.Node.BackendNodeID, Multiple: state.Multiple}, nil
}
