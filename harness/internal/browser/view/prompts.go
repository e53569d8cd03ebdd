package view

import (
	"context"
	"errors"
	"io"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
)

var errNoChooser = errors.New("The page no longer asks for a file.")

func promptOf(tab *browser.Tab, declined string) *api.Prompt {
	at := tab.Page().Location()
	prompt := &api.Prompt{Origin: originOf(at.URL)}
	dialog, open := tab.Dialog()
	switch chooser, challenge := tab.Chooser(), tab.Challenge(); {
	case open:
		prompt.Kind, prompt.Message, prompt.Default = dialogKind(dialog), dialog.Message, dialog.Default
	case chooser != nil && chooser.Multiple:
		prompt.Kind = api.PromptFiles
	case chooser != nil:
		prompt.Kind = api.PromptFile
	case challenge != "" && at.Loader != declined && at.PendingURL == "":
		prompt.Kind, prompt.Message = api.PromptSignIn, challenge
	default:
		return nil
	}
	return prompt
}

// dialogKind never lets the browser machine pass a dialog off as another kind of prompt.
func dialogKind(dialog browser.Dialog) api.PromptKind {
	switch kind := api.PromptKind(dialog.Type); kind {
	case api.PromptAlert, api.PromptText, api.PromptLeave:
		return kind
	default:
		return api.PromptConfirm
	}
}

func (v *View) answer(ctx context.Context, answer api.Answer) error {
	tab, err := v.findTab(answer.Tab)
	if err != nil {
		return err
	}
	tab.PersonActs()
	if _, open := tab.Dialog(); open {
		return tab.AnswerDialog(ctx, answer.Accept, answer.Text)
	}
	if tab.TakeChooser() != nil || tab.Challenge() == "" {
		return nil
	}
	v.update(func() { v.declined = tab.Page().Location().Loader })
	if answer.Accept {
		move(func(ctx context.Context) error { return tab.SignIn(ctx, answer.Text, answer.Password) })
	}
	return nil
}

// Upload answers a tab's file chooser with the files that next gives until io.EOF.
func (v *View) Upload(ctx context.Context, tabID string, next func() (name string, content io.Reader, err error)) error {
	tab, err := v.findTab(tabID)
	if err != nil {
		return err
	}
	chooser := tab.TakeChooser()
	if chooser == nil {
		return errNoChooser
	}
	var paths []string
	for {
		name, content, err := next()
		if err == io.EOF { //nolint:errorlint // A form that was cut short wraps io.EOF, and is no end.
			return chooser.Answer(ctx, paths)
		}
		if err != nil {
			return err
		}
		path, err := v.browser.Stage(ctx, name, content)
		if err != nil {
			return err
		}
		paths = append(paths, path)
	}
}

// OpenDownload opens a finished download.
func (v *View) OpenDownload(ctx context.Context, name string) (io.ReadCloser, error) {
	content, _, err := v.browser.OpenDownload(ctx, name)
	return content, err
}
