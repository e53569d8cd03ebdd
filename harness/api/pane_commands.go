package api

// Routes of the pane's protocol on the control socket.
const (
	// PanePrefix begins each of them. A shell passes on no other route.
	PanePrefix = "/v1/pane/"
	// PanePath is a WebSocket: PaneCommands in; PaneEvents, and Frames as binary messages, out.
	// Its "folder" parameter names the workspace that is shown first.
	PanePath = PanePrefix + "session"
	// PaneShellPath is a request that a shell keeps open. Its "port" is never forwarded meanwhile.
	PaneShellPath = PanePrefix + "shell"
	// PaneTerminalPath is a WebSocket to the terminal of "workspace": bytes as binary
	// messages, the first of them the scrollback, and a TerminalSize as text.
	PaneTerminalPath = PanePrefix + "terminal"
	// PaneUploadPath takes a multipart form that answers the file chooser of "tab" in "workspace".
	PaneUploadPath = PanePrefix + "upload"
	// PaneDownloadPath gives the finished download "name" of "workspace".
	PaneDownloadPath = PanePrefix + "download"
)

// PaneCommand is one thing that the person did. It has one field besides ID.
type PaneCommand struct {
	// ID, when it is not 0, asks for a PaneReply.
	ID int `json:"id,omitempty"`

	Show     *Show   `json:"show,omitempty"`
	Open     *bool   `json:"open,omitempty"`
	TakeOver *bool   `json:"takeOver,omitempty"`
	Setting  *Switch `json:"setting,omitempty"`
	// Install downloads the browser image, again if it is there.
	Install bool `json:"install,omitempty"`
	// Done answers browser_ask_human.
	Done bool `json:"done,omitempty"`
	// Drawn frees the place of one frame: only a few are ever in flight.
	Drawn bool `json:"drawn,omitempty"`

	Tab   *TabCommand `json:"tab,omitempty"`
	Mouse *Mouse      `json:"mouse,omitempty"`
	Key   *Key        `json:"key,omitempty"`
	Text  *TextInput  `json:"text,omitempty"`
	Edit  *Edit       `json:"edit,omitempty"`
	// Describe asks what lies at a point, for a context menu.
	Describe *Point  `json:"describe,omitempty"`
	Answer   *Answer `json:"answer,omitempty"`
	Choose   *string `json:"choose,omitempty"`
	Find     *Find   `json:"find,omitempty"`
	// Zoom is 1 for a step in, -1 for a step out, and 0 for actual size.
	Zoom       *int  `json:"zoom,omitempty"`
	DevTools   *bool `json:"devTools,omitempty"`
	Site       bool  `json:"site,omitempty"`
	CancelPick bool  `json:"cancelPick,omitempty"`
}

// Show says which workspace a pane has selected, and what room it has for the browser.
type Show struct {
	// Workspace is an id. An unknown one means the session's folder.
	Workspace string `json:"workspace"`
	// Visible is false while the window is hidden or minimised.
	Visible  bool    `json:"visible"`
	Page     Size    `json:"page"`
	DevTools Size    `json:"devTools"`
	Scale    float64 `json:"scale"`
}

// Size is in points.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// Point is in CSS pixels of the page's viewport.
type Point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

// Switch turns one of the workspace's switches.
type Switch struct {
	Key string `json:"key"`
	On  bool   `json:"on"`
}

// TabAction is what a TabCommand does.
type TabAction string

// The actions on tabs.
const (
	TabNavigate TabAction = "navigate"
	TabBack     TabAction = "back"
	TabForward  TabAction = "forward"
	TabReload   TabAction = "reload"
	TabStop     TabAction = "stop"
	TabNew      TabAction = "new"
	TabClose    TabAction = "close"
	TabSelect   TabAction = "select"
)

// TabCommand acts on the tab with this ID, or else on the selected one.
type TabCommand struct {
	Action TabAction `json:"action"`
	ID     string    `json:"id,omitempty"`
	// Typed is an address or a search from the address field. It may forward a port.
	Typed string `json:"typed,omitempty"`
	// Link is an address that came from a page. It never forwards a port.
	Link string `json:"link,omitempty"`
}

// Surface is a picture that a pane shows.
type Surface int

// The surfaces.
const (
	PageSurface Surface = iota
	DevToolsSurface
)

// MouseType is the DOM's name for a mouse event.
type MouseType string

// The mouse events.
const (
	MouseMove  MouseType = "mousemove"
	MouseDown  MouseType = "mousedown"
	MouseUp    MouseType = "mouseup"
	MouseWheel MouseType = "wheel"
)

// Mouse has the fields of the DOM's MouseEvent. Modifiers are Alt 1, Control 2, Meta 4 and Shift 8.
type Mouse struct {
	Surface   Surface   `json:"surface"`
	Type      MouseType `json:"type"`
	At        Point     `json:"at"`
	Button    int       `json:"button"`
	Buttons   int64     `json:"buttons"`
	Clicks    int64     `json:"clicks"`
	Modifiers int64     `json:"modifiers"`
	Delta     *Point    `json:"delta,omitempty"`
}

// Key has the fields of the DOM's KeyboardEvent, and the text that the key types.
type Key struct {
	Surface   Surface `json:"surface"`
	Down      bool    `json:"down"`
	Key       string  `json:"key"`
	Code      string  `json:"code"`
	KeyCode   int64   `json:"keyCode"`
	Location  int64   `json:"location"`
	Repeat    bool    `json:"repeat"`
	Modifiers int64   `json:"modifiers"`
	Text      string  `json:"text"`
}

// TextInput comes from an input method or a dead key.
type TextInput struct {
	Surface Surface `json:"surface"`
	Text    string  `json:"text"`
	// Composing text is provisional: the next TextInput replaces it.
	Composing bool `json:"composing"`
}

// EditAction is what an Edit does.
type EditAction string

// The clipboard's actions. Copy and cut are answered with the text.
const (
	EditCopy  EditAction = "copy"
	EditCut   EditAction = "cut"
	EditPaste EditAction = "paste"
)

// Edit moves text between the page and the person's clipboard.
type Edit struct {
	Surface Surface    `json:"surface"`
	Action  EditAction `json:"action"`
	Text    string     `json:"text,omitempty"`
}

// Answer closes the Prompt of a tab.
type Answer struct {
	Tab    string `json:"tab"`
	Accept bool   `json:"accept"`
	// Text is the reply to a prompt dialog, or the user's name.
	Text     string `json:"text,omitempty"`
	Password string `json:"password,omitempty"`
}

// Find searches the page. An empty Query ends the search.
type Find struct {
	Query string `json:"query"`
	// Step is 0 for a new search, 1 for the next match and -1 for the previous.
	Step int `json:"step"`
}

// TerminalSize is in characters.
type TerminalSize struct {
	Cols uint16 `json:"cols"`
	Rows uint16 `json:"rows"`
}
