package view

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"porthole/harness/api"
	"porthole/harness/internal/browser"
)

const searchURL = "https://duckduckgo.com/?q="

// addressPattern is a scheme that names itself, or one word that begins with a host.
var addressPattern = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*://|data:|about:|javascript:|` +
	`(localhost|\[[0-9a-f:.]+\]|[^\s/?#:@.]+(\.[^\s/?#:@.]+)+\.?|[^\s/?#:@]+:\d+)(:\d+)?([/?#]\S*)?$)`)

var errNoTab = errors.New("That tab has closed.")

// addressOrSearch reads the address field.
func addressOrSearch(typed string) string {
	if typed = strings.TrimSpace(typed); addressPattern.MatchString(typed) {
		return typed
	}
	return searchURL + url.QueryEscape(typed)
}

// findTab returns the tab with an id, or for "" the selected one.
func (v *View) findTab(id string) (*browser.Tab, error) {
	tab := v.browser.Selected()
	if id != "" {
		number, _ := strconv.Atoi(id) // No tab has the number 0.
		tab = v.browser.Tab(number)
	}
	if tab == nil {
		return nil, errNoTab
	}
	return tab, nil
}

func (v *View) actOnTab(ctx context.Context, command api.TabCommand) error {
	if command.Action == api.TabNew {
		return v.newTab(ctx, command)
	}
	tab, err := v.findTab(command.ID)
	if err != nil {
		return err
	}
	tab.PersonActs()
	switch command.Action {
	case api.TabNavigate:
		return v.navigate(ctx, tab, command)
	case api.TabBack:
		move(tab.Back)
	case api.TabForward:
		move(tab.Forward)
	case api.TabReload:
		move(tab.Reload)
	case api.TabStop:
		tab.Stop()
	case api.TabSelect:
		v.browser.Select(tab)
	case api.TabClose:
		return tab.Close(ctx)
	default:
		return fmt.Errorf("a tab has no action %.40q", command.Action)
	}
	return nil
}

func (v *View) newTab(ctx context.Context, command api.TabCommand) error {
	tab, err := v.browser.NewTab(ctx)
	if err != nil {
		return err
	}
	v.browser.Select(tab)
	if command.Typed+command.Link == "" {
		return nil
	}
	return v.navigate(ctx, tab, command)
}

func (v *View) navigate(ctx context.Context, tab *browser.Tab, command api.TabCommand) error {
	typed, address := command.Link == "", command.Link
	if typed {
		address = addressOrSearch(command.Typed)
	}
	to, err := v.browser.ParseAddress(address)
	if err == nil && typed && to.Port != 0 {
		err = v.Forward(ctx, to.Port)
	}
	if err == nil {
		move(func(ctx context.Context) error { return tab.Navigate(ctx, to) })
	}
	return err
}

// move starts a navigation, which outlives the pane. The page itself shows how it went.
func move(navigation func(context.Context) error) {
	go func() {
		defer contain()
		_ = navigation(context.Background())
	}()
}
