package tools_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Filling", func() {
	// The page keeps `model` from the events that it gets, as an app does, and the spec reads that.
	fills := func(html, value, expected string) {
		site := visit(html)
		agent.Fill("#f", value)
		agent.Evaluate(`tell(window.model)`)
		hearsOnly(site, expected)
	}
	const keeps = ` id=f oninput="model = value"`
	const keepsTrusted = ` id=f oninput="model = event.isTrusted ? value : 'untrusted'"`

	DescribeTable("sets a native control", fills,
		Entry("text over an old value", `<input value="old text"`+keepsTrusted+`>`, "Grace", "Grace"),
		Entry("nothing over an old value", `<textarea`+keepsTrusted+`>one&#10;two</textarea>`, "", ""),
		Entry("every script", `<input`+keepsTrusted+`>`, "Ñandú 서울 👨‍👩‍👧 مرحبا e\u0301 🇳🇿", "Ñandú 서울 👨‍👩‍👧 مرحبا e\u0301 🇳🇿"),
		Entry("text that looks like code", `<input`+keepsTrusted+`>`, "\"'`${tell(1)}</script>\\n", "\"'`${tell(1)}</script>\\n"),
		Entry("several lines", `<textarea`+keepsTrusted+`></textarea>`, "one\n\n\ttwo ", "one\n\n\ttwo "),
		Entry("lines that end in CRLF", `<textarea`+keepsTrusted+`></textarea>`, "one\r\ntwo", "one\ntwo"),
		Entry("a long text", `<textarea id=f oninput="model = value.length"></textarea>`, strings.Repeat("word ", 10_000), "50000"),
		Entry("very many lines", `<textarea id=f oninput="model = value.length">old</textarea>`, strings.Repeat("line\n", 5000), "25000"),
		Entry("an email over an old one", `<input type=email value=old@example.test`+keepsTrusted+`>`, "new@example.test", "new@example.test"),
		Entry("a number", `<input type=number step=any value=3`+keepsTrusted+`>`, "-12.5", "-12.5"),
		Entry("a date", `<input type=date value=2020-01-01`+keeps+`>`, "1999-12-31", "1999-12-31"),
		Entry("no date", `<input type=date value=2020-01-01`+keeps+`>`, "", ""),
		Entry("a time", `<input type=time`+keeps+`>`, "17:05", "17:05"),
		Entry("a date and time", `<input type=datetime-local`+keeps+`>`, "2030-02-28T09:30", "2030-02-28T09:30"),
		Entry("a month", `<input type=month`+keeps+`>`, "2030-11", "2030-11"),
		Entry("a week", `<input type=week`+keeps+`>`, "2030-W07", "2030-W07"),
		Entry("a colour", `<input type=color`+keeps+`>`, "#1A2B3C", "#1a2b3c"),
		Entry("a range", `<input type=range min=10 max=500 step=5`+keeps+`>`, "245", "245"),
		Entry("a checkbox on", `<input type=checkbox id=f onchange="model = checked">`, "true", "true"),
		Entry("a checkbox off", `<input type=checkbox checked id=f onchange="model = checked">`, "false", "false"),
		Entry("a checkbox that is on already", `<input type=checkbox checked id=f onchange="model = 'toggled'"><script>model = 'left'</script>`, "true", "left"),
		Entry("a radio", `<input type=radio name=r checked><input type=radio name=r value=b id=f onchange="model = value">`, "true", "b"),
		Entry("a select, by label", `<select id=f onchange="model = value"><option>Guinea-Bissau<optgroup label=More><option value=gn> Guinea </select>`, "Guinea", "gn"),
		Entry("a select, by value", `<select id=f onchange="model = value"><option>-<option value=pt>Portugal</select>`, "pt", "pt"),
		Entry("a select, in another case", `<select id=f onchange="model = value"><option>-<option value=pt>Portugal</select>`, "portugal", "pt"),
		Entry("a select that takes several", `<select id=f multiple onchange="model = [...selectedOptions].map(o => o.text)"><option selected>a<option>b<option>c</select>`, "b, c", "b,c"),
		Entry("a select with one choice beside its prompt", `<select id=f onchange="model = value"><option selected disabled>Choose<option>Only</select>`, "Only", "Only"),
		Entry("a select behind its styled face", `<p style="position:relative">Size <select id=f style="position:absolute;inset:0;opacity:0" onchange="model = value"><option>S<option>L</select>`, "L", "L"),
		Entry("a field under its floating label", `<input`+keepsTrusted+`><span style="position:absolute;left:0;width:200px;pointer-events:none">Town</span>`, "Bergen", "Bergen"),
		Entry("a field that is read-only until it has the focus", `<input readonly onfocus="readOnly = false"`+keepsTrusted+`>`, "Bergen", "Bergen"),
		Entry("a field that reformats itself at the focus", `<input value="$1,200" onfocus="value = '1200'"`+keepsTrusted+`>`, "90", "90"),
		Entry("a field that is replaced at the focus", `<input id=f value=old onfocus="outerHTML = t.innerHTML; f.focus()"><template id=t><input value=old`+keepsTrusted+`></template>`, "new", "new"),
		Entry("a field with suggestions", `<input list=l`+keepsTrusted+`><datalist id=l><option>Oslo</datalist>`, "Bergen", "Bergen"),
		Entry("a field, through its label", `<label id=f for=real>Town</label><input id=real oninput="model = value">`, "Bergen", "Bergen"),
	)

	DescribeTable("sets a widget through its role and real input", fills,
		Entry("an editable region", `<div id=f contenteditable oninput="model = innerText"><p>Old <b>text</b><p>More</div>`, "Fresh", "Fresh"),
		Entry("an editor that owns its document", `<div id=f role=textbox contenteditable>stale</div><script>model = 'stale';
			f.onbeforeinput = event => {
				event.preventDefault();
				model = (String(getSelection()) === model ? '' : model) + (event.data ?? '');
				f.textContent = model;
				getSelection().selectAllChildren(f); getSelection().collapseToEnd();
			}</script>`, "new words", "new words"),
		Entry("an editor in a frame", `<iframe id=f srcdoc="<body contenteditable oninput='parent.model = innerText'><p>Old</p>"></iframe>`, "Fresh", "Fresh"),
		Entry("a frame in design mode", `<iframe id=f srcdoc="<body oninput='parent.model = innerText'>Old<script>document.designMode = 'on'</script>"></iframe>`, "Fresh", "Fresh"),
		Entry("a mask that listens only to keys", `<input id=f><script>model = '';
			f.onbeforeinput = event => event.preventDefault();
			f.onkeydown = event => { if (/^\d$/.test(event.key)) f.value = model += event.key }</script>`, "2468", "2468"),
		Entry("a switch", `<button id=f role=switch aria-checked=false onclick="model = ariaChecked = String(ariaChecked !== 'true')">Alerts</button>`, "true", "true"),
		Entry("a radio group", `<div id=f role=radiogroup onclick="event.target.ariaChecked = true; model = event.target.textContent">
			<p role=radio aria-checked=false>Post</p><p role=radio aria-checked=false>Courier</p></div>`, "Courier", "Courier"),
		Entry("a slider", slider, "35", "35"),
		Entry("a listbox", `<ul id=f role=listbox onclick="event.target.ariaSelected = true; model = event.target.textContent">
			<li role=option>Pear</li><li role=option>Plum</li></ul>`, "Plum", "Plum"),
		Entry("a select whose list opens elsewhere", customSelect, "Large", "Large"),
		Entry("a combobox whose options come late", `<input id=f role=combobox aria-autocomplete=list aria-expanded=false aria-controls=l>
			<ul id=l role=listbox></ul><script>
			f.oninput = () => setTimeout(() => {
				f.ariaExpanded = true;
				l.innerHTML = ['Paris, Texas', 'Paris', 'Parma'].filter(city => city.startsWith(f.value)).map(city => '<li role=option>' + city).join('');
			}, 80);
			l.onclick = event => { f.value = model = event.target.textContent; f.ariaExpanded = false; l.innerHTML = '' }</script>`, "Paris", "Paris"),
	)

	DescribeTable("reports a value that the page changed",
		func(html, value, kept string) {
			visit(html)
			Expect(agent.Call("browser_fill", args{"selector": "#f", "value": value}).Text).To(says(`"` + kept + `"`))
		},
		Entry("cut short", `<textarea id=f maxlength=6></textarea>`, "postcode", "postco"),
		Entry("rewritten", `<input id=f oninput="value = value.toUpperCase()">`, "sw1a", "SW1A"),
		Entry("put back a moment later", `<input id=f value=locked oninput="setTimeout(() => value = 'locked', 20)">`, "free", "locked"),
	)

	DescribeTable("fails for what cannot be set",
		func(html, value string, facts ...string) {
			site := visit(html)
			Expect(agent.Fails("browser_fill", args{"selector": "#f", "value": value})).To(says(facts...))
			agent.Evaluate(`tell(window.model)`)
			hearsOnly(site, "undefined")
		},
		Entry("an option that a select lacks", `<select`+keeps+`><option>Red<option>Green</select>`, "Blue", "Red", "Green"),
		Entry("a disabled option", `<select`+keeps+`><option>Red<option disabled>Green</select>`, "Green", "disabled"),
		Entry("an option that a custom select lacks", customSelect, "Huge", "Small", "Large"),
		Entry("a date in an ambiguous form", `<input type=date value=2020-01-01`+keeps+`>`, "03/04/2031", "like 2031-04-09"),
		Entry("a number beyond a range", `<input type=range max=10`+keeps+`>`, "99", "0 to 10"),
		Entry("a word for a number", `<input type=number value=4`+keeps+`>`, "many", "number"),
		Entry("a word for a checkbox", `<input type=checkbox`+keeps+`>`, "perhaps", "true"),
		Entry("a field that drops the decimal point", `<input id=f oninput="value = value.replace('.', '')">`, "1.5", `"15"`),
		Entry("an editor that refuses edits", `<div id=f contenteditable onbeforeinput="event.preventDefault()">Locked</div>`, "Free", `"Locked"`),
		Entry("a checkbox that refuses", `<input id=f type=checkbox onclick="return false">`, "true", "check"),
		Entry("a paragraph", `<input autofocus oninput="model = value"><p id=f>Just words</p>`, "x", "Just words"),
		Entry("a file input", `<input type=file`+keeps+`>`, "notes.txt", "browser_upload"),
	)

	It("tells an app that listens only for the change", func() {
		site := visit(`<input id=f onchange="tell(value)">` + save)
		agent.Fill("#f", "Ada")
		agent.Click("#save")
		hearsOnly(site, "Ada", "saved")
	})

	It("does not send a form for a line break in the value", func() {
		site := visit(`<form onsubmit="tell('sent'); return false"><input id=f></form>`)
		for _, value := range []string{"one\ntwo", "one\n", "\n"} {
			agent.Call("browser_fill", args{"selector": "#f", "value": value})
		}
		hearsOnly(site)
	})

	It("keeps a password hidden after the page has shown it", func() {
		visit(`<input id=f type=password aria-label=PIN><button onclick="f.type = 'text'">Show</button>`)
		agent.Fill("#f", "my-secret")
		Expect(agent.Click("text=Show") + agent.Snapshot()).To(omits("my-secret"))
	})

	It("does not write into the field that stole the focus", func() {
		site := visit(`<input id=f onfocus="thief.focus()"><input id=thief oninput="tell('stolen')">`)
		agent.Fails("browser_fill", args{"selector": "#f", "value": "secret"})
		hearsOnly(site)
	})

	It("never shows a password", func() {
		site := visit(`<input id=f type=password aria-label=Password maxlength=12 value=first-secret oninput="tell(value)">`)
		replies := agent.Do("browser_get_html", nil) + agent.Snapshot() +
			agent.Call("browser_fill", args{"selector": "#f", "value": "other-secret-too-long"}).Text +
			agent.Do("browser_type", args{"selector": "#f", "text": "third-secret", "clear": true}) +
			agent.Do("browser_steps", args{"steps": []args{{"action": "fill", "selector": "#f", "value": "final-secret"}}}) +
			agent.Snapshot() + agent.Do("browser_get_text", nil)
		site.Hears("other-secret", "third-secret", "final-secret")
		Expect(replies).To(omits("-secret"))
	})
})

const slider = `<div id=f role=slider tabindex=0 aria-valuemin=0 aria-valuemax=100 aria-valuenow=80 style="width:20px;height:20px"></div>
	<script>f.onkeydown = event => {
		const step = {ArrowRight: 5, ArrowUp: 5, ArrowLeft: -5, ArrowDown: -5}[event.key];
		if (step) model = f.ariaValueNow = Math.max(0, Math.min(100, +f.ariaValueNow + step));
	}</script>`

const customSelect = `<button id=f role=combobox aria-haspopup=listbox aria-expanded=false>Size</button><script>
	f.onclick = () => {
		f.ariaExpanded = true;
		document.body.insertAdjacentHTML('beforeend', '<ul id=l role=listbox><li role=option>Small<li role=option>Extra Large<li role=option>Large</ul>');
		f.setAttribute('aria-controls', 'l');
		l.onclick = event => { f.textContent = model = event.target.textContent; f.ariaExpanded = false; l.remove() };
	}</script>`

var _ = DescribeTable("A combobox that is drawn for a hidden select is filled through its list",
	func(selector, inside string) {
		site := visit(`<label for=country>Country</label><select id=country tabindex=-1 style="position:absolute;clip:rect(0,0,0,0)"><option>-<option>Peru</select>
			<div><p id=box role=combobox tabindex=0 aria-expanded=false onclick="list.hidden = false; ariaExpanded = true">` + inside + `</p></div>
			<ul id=list role=listbox hidden><li role=option onclick="ariaSelected = true; tell('Peru')">Peru</ul>`)
		Expect(agent.Snapshot()).To(omits(`"Country"`))
		agent.Fill(selector, "Peru")
		hearsOnly(site, "Peru")
	},
	Entry("by the select's label", "label=Country", `<span role=textbox aria-readonly=true>Pick</span>`),
	Entry("when it holds a search field", "#box", `<input type=search>`),
)

var _ = It("A hidden select that follows its combobox is not taken for the next one's", func() {
	const hidden = `aria-hidden=true tabindex=-1 onchange="tell(name + value)"><option>-<option>Rome</select>`
	site := visit(`<button role=combobox onclick="tell('from')">From</button><select name=from ` + hidden +
		`<button role=combobox onclick="tell('to')">To</button><select name=to ` + hidden)
	agent.Fill("[name=from]", "Rome")
	hearsOnly(site, "fromRome")
})
