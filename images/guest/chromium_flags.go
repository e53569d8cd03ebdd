package guest

import "strings"

// localState holds the preferences that no flag sets. With no scheme of HTTP
// authentication, Chromium never opens its prompt, which would block the tab unseen.
const localState = `{"auth":{"schemes":"none"}}`

// preferences turns off what watches every form and key, and offers its help where nobody can see it.
const preferences = `{"autofill":{"profile_enabled":false,"credit_card_enabled":false},"credentials_enable_service":false,` +
	`"browser":{"enable_spellchecking":false},"search":{"suggest_enabled":false},"translate":{"enabled":false}}`

// chromiumFlags is Chromium's command line in every driver. It has no
// --no-sandbox and no debugging port, and must never get either.
func chromiumFlags() []string {
	return []string{
		"--headless",
		"--remote-debugging-pipe",
		"--no-startup-window",
		"--user-data-dir=" + ProfileDir,
		"--window-size=1280,720",
		"--log-level=3", // so that its last words are the fatal ones

		// A machine has no GPU, speaker, keyring or person at its screen.
		"--disable-gpu",
		"--mute-audio",
		"--password-store=basic",
		"--no-first-run",
		"--no-default-browser-check",
		"--disable-search-engine-choice-screen",
		"--disable-hang-monitor",
		"--disable-auto-reload", // An error page would repeat its request unasked.

		// The only traffic is that of pages.
		"--disable-background-networking",
		"--disable-breakpad",
		"--disable-component-extensions-with-background-pages",
		"--disable-component-update",
		"--disable-default-apps",
		"--disable-domain-reliability",
		"--disable-extensions",
		"--disable-field-trial-config",
		"--disable-sync",
		"--metrics-recording-only",
		"--no-pings",
		// No flag stops these callers. Chromium refuses port 1 before it looks up a name.
		"--component-updater=url-source=https://nowhere.invalid:1",
		"--gaia-url=https://nowhere.invalid:1",
		"--gcm-checkin-url=https://nowhere.invalid:1",

		// The gateway carries TCP, and applies the host's proxy settings itself.
		"--disable-quic",
		"--no-proxy-server",

		// An agent works in tabs that nobody is looking at.
		"--disable-background-timer-throttling",
		"--disable-backgrounding-occluded-windows",
		"--disable-renderer-backgrounding",

		// Input counts from the moment that a document exists, and no prompt waits for an answer.
		"--allow-pre-commit-input",
		"--deny-permission-prompts",
		"--disable-smooth-scrolling",
		"--disable-ipc-flooding-protection",
		"--lang=en-US",

		// The cache shares a bounded disk with the profile and the downloads.
		"--disk-cache-size=134217728",

		// On Linux the network service has no sandbox, so a process of its own only costs memory.
		// A new surface for each screenshot saves waiting for two frames.
		"--enable-features=CDPScreenshotNewSurface,NetworkServiceInProcess2,TracingServiceInProcess",
		"--disable-features=" + strings.Join([]string{
			// Each of these starts a hidden page.
			"WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup",
			// A page that was left must not live on, and a click's tasks must not wait for a frame.
			"BackForwardCache", "PaintHolding", "DeferRendererTasksAfterInput",
			// A new frame host for each document, and an idle renderer, cost a third of a navigation's time.
			"RenderDocument", "SpareRendererForSitePerProcess",
			// Each of these calls an outside service.
			"AutofillServerCommunication",
			"DialMediaRouteProvider", "MediaRouter", "NetworkTimeServiceQuerying",
			"OptimizationHints", "Translate",
		}, ","),
	}
}
