package api

import (
	"encoding/binary"
	"math"
)

// PaneEvent is one message to a pane. It has one field.
type PaneEvent struct {
	State *PaneState `json:"state,omitempty"`
	// Icons are the tabs' favicons, as data URLs by tab id.
	Icons map[string]string `json:"icons,omitempty"`
	Hover *Hover            `json:"hover,omitempty"`
	Popup *Popup            `json:"popup,omitempty"`
	Reply *PaneReply        `json:"reply,omitempty"`
}

// PaneState is all that a pane shows besides pictures. It is sent whole, at each change.
type PaneState struct {
	Workspaces []PaneWorkspace `json:"workspaces"`
	Selected   string          `json:"selected"`
	Address    string          `json:"address"`
	Driver     string          `json:"driver"`
	Open       bool            `json:"open"`
	TakenOver  bool            `json:"takenOver"`
	// Question is the message of a waiting browser_ask_human.
	Question string          `json:"question"`
	Activity []Activity      `json:"activity"`
	Switches map[string]bool `json:"switches"`
	Image    PaneImage       `json:"image"`
	// Failure says why an open pane has no browser.
	Failure string       `json:"failure"`
	Browser *PaneBrowser `json:"browser,omitempty"`
}

// PaneWorkspace is a row of the sidebar.
type PaneWorkspace struct {
	ID     string `json:"id"`
	Name   string `json:"name"`
	Folder string `json:"folder"`
	// Working is true during a tool call.
	Working bool `json:"working"`
	// Waiting is true while the agent waits for the person.
	Waiting bool `json:"waiting"`
}

// Activity is one of the agent's recent tool calls.
type Activity struct {
	Tool    string `json:"tool"`
	Subject string `json:"subject"`
	Running bool   `json:"running"`
	Failed  bool   `json:"failed"`
}

// PaneImage is the state of the browser image.
type PaneImage struct {
	// Needed is true while no browser can start without an install.
	Needed     bool   `json:"needed"`
	Installed  bool   `json:"installed"`
	Installing bool   `json:"installing"`
	Stage      string `json:"stage"`
	Done       int64  `json:"done"`
	Total      int64  `json:"total"`
	Failure    string `json:"failure"`
}

// PaneBrowser is the state of a running browser.
type PaneBrowser struct {
	Tabs         []PaneTab      `json:"tabs"`
	Selected     string         `json:"selected"`
	CanGoBack    bool           `json:"canGoBack"`
	CanGoForward bool           `json:"canGoForward"`
	Zoom         float64        `json:"zoom"`
	DevTools     bool           `json:"devTools"`
	Downloads    []PaneDownload `json:"downloads"`
	// Notice is about the selected tab: a refused address and the step that opens it, or a crash.
	Notice string  `json:"notice"`
	Prompt *Prompt `json:"prompt,omitempty"`
	// PickEnds is when the running pick times out, in Unix milliseconds, or 0.
	PickEnds int64 `json:"pickEnds"`
	Mark     *Mark `json:"mark,omitempty"`
}

// PaneTab is one tab. Progress runs from 0 to 1 while it loads.
type PaneTab struct {
	ID       string  `json:"id"`
	Title    string  `json:"title"`
	URL      string  `json:"url"`
	Loading  bool    `json:"loading"`
	Progress float64 `json:"progress"`
}

// PaneDownload is a file on the browser machine's disk.
type PaneDownload struct {
	Name     string `json:"name"`
	Bytes    int64  `json:"bytes"`
	Finished bool   `json:"finished"`
	Failure  string `json:"failure"`
}

// PromptKind is what a page waits for.
type PromptKind string

// The kinds of Prompt. The first four are the names of JavaScript's dialogs.
const (
	PromptAlert   PromptKind = "alert"
	PromptConfirm PromptKind = "confirm"
	PromptText    PromptKind = "prompt"
	PromptLeave   PromptKind = "beforeunload"
	PromptSignIn  PromptKind = "signin"
	PromptFile    PromptKind = "file"
	PromptFiles   PromptKind = "files"
)

// Prompt is a dialog, an HTTP challenge or a file chooser of the selected tab.
type Prompt struct {
	Kind    PromptKind `json:"kind"`
	Origin  string     `json:"origin"`
	Message string     `json:"message"`
	Default string     `json:"default"`
}

// Mark is where the agent last clicked. Count grows with each click.
type Mark struct {
	At    Point `json:"at"`
	Count int   `json:"count"`
}

// Box is a rectangle in CSS pixels of the page's viewport.
type Box struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// Hover is what lies under the person's mouse: its cursor, and during a pick its outline.
type Hover struct {
	Cursor string `json:"cursor"`
	Label  string `json:"label,omitempty"`
	Box    *Box   `json:"box,omitempty"`
}

// Popup is a chooser that a screencast does not show. PaneCommand.Choose answers it.
type Popup struct {
	// Type is "select", or the type of an input such as "date" or "color".
	Type string `json:"type"`
	Box  Box    `json:"box"`
	// Value is the input's value, or the index of the selected option.
	Value   string        `json:"value"`
	Min     string        `json:"min"`
	Max     string        `json:"max"`
	Options []PopupOption `json:"options"`
}

// PopupOption is a row of a select's list.
type PopupOption struct {
	Value    string `json:"value"`
	Label    string `json:"label"`
	Group    string `json:"group"`
	Disabled bool   `json:"disabled"`
}

// PaneReply answers a command that had an ID, or reports the failure of one that had none.
type PaneReply struct {
	ID      int        `json:"id"`
	Error   string     `json:"error,omitempty"`
	Text    string     `json:"text,omitempty"`
	Matches int        `json:"matches,omitempty"`
	Target  *Described `json:"target,omitempty"`
	Site    *Site      `json:"site,omitempty"`
}

// Described is what a context menu is about.
type Described struct {
	Link     string `json:"link"`
	Image    string `json:"image"`
	Editable bool   `json:"editable"`
	// Handled is true where the page shows a menu of its own.
	Handled bool `json:"handled"`
}

// Site is the selected tab's connection. Certificates begin with the site's own.
type Site struct {
	Origin       string        `json:"origin"`
	Trusted      bool          `json:"trusted"`
	Certificates []Certificate `json:"certificates"`
}

// Certificate is one link of a chain.
type Certificate struct {
	Subject string   `json:"subject"`
	Issuer  string   `json:"issuer"`
	Names   []string `json:"names"`
	Expires string   `json:"expires"`
	SHA256  string   `json:"sha256"`
}

// Frame is one picture of a surface.
type Frame struct {
	Surface Surface
	// Width and Height are the viewport's, in points before the pane's zoom.
	Width, Height float64
	// PageScale is points per CSS pixel: 1, except where a phone's page is zoomed out.
	PageScale float64
	JPEG      []byte
}

// Encode returns the binary message: four big-endian 32-bit floats, in the order of the fields, then the JPEG.
func (f Frame) Encode() []byte {
	header := [...]float64{float64(f.Surface), f.Width, f.Height, f.PageScale}
	message := make([]byte, 0, 4*len(header)+len(f.JPEG))
	for _, field := range header {
		message = binary.BigEndian.AppendUint32(message, math.Float32bits(float32(field)))
	}
	return append(message, f.JPEG...)
}
