package page

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
	"porthole/harness/internal/text"
)

const (
	// scriptLimit stops an endless loop before the tab counts as frozen.
	scriptLimit  = 6 * time.Second
	promiseLimit = 30 * time.Second
	// printLimit leaves room for escapes and wide characters.
	printLimit = 18_000
)

var (
	errEndlessPromise = fmt.Errorf("The promise was still pending after %s. The page goes on running.", promiseLimit)
	objectLiteral     = regexp.MustCompile(`(?s)^\{\s*(\.\.\.|["'\w$]+\s*[:,]|["'][^"']*["']\s*:|\}).*$`)
	functionLiteral   = regexp.MustCompile(`^(async\s*)?(\(\s*\)\s*=>|function\s*\(\s*\))`)
)

// asConsole reads an expression as people mean it: braces as an object, and a function as one to call.
func asConsole(expression string) string {
	bare := strings.TrimRight(strings.TrimSpace(expression), ";")
	switch {
	case objectLiteral.MatchString(bare) && strings.HasSuffix(bare, "}"):
		return "(" + bare + "\n)"
	case functionLiteral.MatchString(bare):
		return "(" + bare + "\n)()"
	}
	return expression
}

// Evaluate runs a script in the page's own world and prints its awaited value.
// It calls started once the script's place in the page's order is fixed.
func (p *Page) Evaluate(ctx context.Context, expression string, started func()) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, promiseLimit, errEndlessPromise)
	defer cancel()
	send := func(source string) cdp.Reply[runtime.EvaluateResult] {
		return cdp.Send(p.session, runtime.Evaluate, runtime.EvaluateParams{
			Expression: source, ReplMode: new(true), AwaitPromise: new(true), UserGesture: new(true),
			Timeout: runtime.TimeDelta(scriptLimit.Milliseconds()),
		})
	}
	reply := send(asConsole(expression))
	started()
	result, err := reply.Wait(ctx)
	if e := result.ExceptionDetails; e != nil && e.Exception != nil && strings.HasPrefix(e.Exception.Description, "SyntaxError: Illegal return") {
		result, err = send("(async()=>{" + expression + "\n})()").Wait(ctx)
	}
	value, thrown := result.Result, result.ExceptionDetails
	if err == nil && thrown == nil && value.Subtype == "promise" {
		var settled runtime.AwaitPromiseResult
		settled, err = cdp.Call(ctx, p.session, runtime.AwaitPromise, runtime.AwaitPromiseParams{PromiseObjectID: value.ObjectID})
		p.release(value)
		value, thrown = settled.Result, settled.ExceptionDetails
	}
	if err != nil {
		return "", evaluationFailure(err)
	}
	defer p.release(value)
	if thrown == nil {
		return p.print(ctx, value)
	}
	what := thrown.Text
	if e := thrown.Exception; e != nil && e.Subtype == "error" {
		what, _, _ = strings.Cut(e.Description, "\n    at ")
	} else if e != nil {
		what, _ = p.print(ctx, e)
	}
	return "", fmt.Errorf("The script threw %s", text.Clip(what, 2000))
}

func evaluationFailure(err error) error {
	refused, is := errors.AsType[*cdproto.Error](err)
	switch {
	case !is:
		return err
	case strings.Contains(refused.Message, "terminated") || strings.Contains(refused.Message, "Internal error"):
		return fmt.Errorf("The script was stopped after running for %s without a pause, as an endless loop does.", scriptLimit)
	case strings.Contains(refused.Message, "collected"):
		return errors.New("The promise can never settle: nothing is left that could resolve it.")
	}
	return errors.New("The page navigated before the script had a value.")
}

func (p *Page) release(value *runtime.RemoteObject) {
	if value != nil && value.ObjectID != "" {
		cdp.Send(p.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: value.ObjectID})
	}
}

func (p *Page) print(ctx context.Context, value *runtime.RemoteObject) (string, error) {
	var printed string
	switch {
	case value.Type == "undefined":
		return "undefined", nil
	case value.Type == "symbol":
		return text.Clip(value.Description, 200), nil
	case value.UnserializableValue != "":
		return text.Clip(string(value.UnserializableValue), printLimit), nil
	case value.Type == "string":
		err := cdp.Decode(value.Value, &printed)
		return printString(printed), err
	case value.ObjectID == "":
		return text.Clip(string(value.Value), 100), nil
	}
	result, err := cdp.Call(ctx, p.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: p.scripts.printer, ObjectID: value.ObjectID, Silent: new(true),
		Arguments: []*runtime.CallArgument{argument(printLimit)},
	})
	if err != nil {
		return "", evaluationFailure(err)
	}
	if result.ExceptionDetails != nil || cdp.Decode(result.Result.Value, &printed) != nil {
		return text.Quote(value.Description, printLimit), nil
	}
	if len(printed) > text.MaxBody {
		printed = text.Prefix(printed, text.MaxBody-100) + "…\n(The value was cut. Evaluate a slice of it for the rest.)"
	}
	return printed, nil
}

func printString(value string) string {
	kept, cut := cdp.Shortened(value)
	limit := text.MaxBody
	quoted := text.Quote(kept, limit)
	for ; len(quoted) > text.MaxBody-150; quoted = text.Quote(kept, limit) {
		limit = limit * 9 / 10
	}
	if len(kept) <= limit && cut == 0 {
		return quoted
	}
	shown := len([]rune(text.Prefix(kept, limit)))
	return fmt.Sprintf("%s\n(Cut after %d characters, of %d bytes in all. Evaluate .slice(%[2]d) of it for more.)", quoted, shown, len(kept)+cut)
}
