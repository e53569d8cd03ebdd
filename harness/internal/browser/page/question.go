package page

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"

	"porthole/harness/internal/browser/cdp"
)

const (
	// Chromium holds each answer until it is released, which is done for many at once.
	answerGroup     = "porthole-answers"
	answersPerGroup = 32
)

// question is a call of one of the helper's methods.
type question struct {
	Method string       `json:"method"`
	Args   jsonv2.Value `json:"args"`
	// walks marks a method that walks the page, and so may meet what only DevTools can see.
	walks bool
}

func asking(method string, args ...any) question {
	encoded, _ := json.Marshal(append([]any{}, args...)) // Only plain data comes here.
	return question{Method: method, Args: encoded}
}

func (q question) walking() question {
	q.walks = true
	return q
}

// answer is the helper's, to one question.
type answer struct {
	Value   json.RawMessage
	Gone    bool
	Refusal string

	question question
	suspects suspects
}

// header goes with each call. An answer may never be used, so the helper forgets nothing until it hears that it was.
type header struct {
	Document int  `json:"document"`
	Call     int  `json:"call"`
	Told     int  `json:"told"`    // The last draft of changes that the agent got.
	Handled  int  `json:"handled"` // The last call whose suspects were seen to.
	Walks    bool `json:"walks"`
}

// posed is questions that are on their way.
type posed struct {
	doc       *document
	call      int
	questions []question
	reply     cdp.Reply[runtime.CallFunctionOnResult]
}

// pose sends questions in one message. The helper answers them in turn, for as long as things go as expected.
func (d *document) pose(questions ...question) posed {
	d.page.mu.Lock()
	d.foreseen = nil
	d.calls++
	head := header{d.number, d.calls, d.toldDraft, d.handledWalk, questions[len(questions)-1].walks}
	d.page.mu.Unlock()
	if head.Call%answersPerGroup == 0 {
		cdp.Send(d.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: answerGroup})
	}
	params := d.function("(h,q)=>porthole.call(h,q)", head, questions)
	params.ObjectGroup = answerGroup
	params.SerializationOptions = &runtime.SerializationOptions{
		Serialization: "deep", MaxDepth: new(int64(1)),
		AdditionalParameters: jsonv2.Value(`{"maxNodeDepth":0,"includeShadowTree":"none"}`),
	}
	return posed{d, head.Call, questions, cdp.Send(d.session, runtime.CallFunctionOn, params)}
}

// send calls a method of the helper, and does not wait.
func (d *document) send(method string, args ...any) posed { return d.pose(asking(method, args...)) }

// answers returns at least one.
func (p posed) answers(ctx context.Context) ([]answer, error) {
	d := p.doc
	object, err := objectOf(wait(ctx, d, p.reply))
	if err != nil {
		if errors.Is(context.Cause(ctx), errStuck) {
			d.page.mu.Lock()
			d.overdue = p.reply.Done()
			d.page.mu.Unlock()
		}
		return nil, err
	}
	encoded, met, err := splitReply(object)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Answers   []answer
		Listeners bool
	}
	if err := json.Unmarshal(encoded, &reply); err != nil {
		return nil, err
	}
	if len(reply.Answers) == 0 || len(reply.Answers) > len(p.questions) {
		return nil, errRemoved
	}
	for i := range reply.Answers {
		reply.Answers[i].question = p.questions[i]
	}
	met.call, met.listeners = p.call, reply.Listeners
	reply.Answers[len(reply.Answers)-1].suspects = met
	return reply.Answers, nil
}

// splitReply joins the pieces of the helper's JSON, and reads what DevTools says of the elements that follow them.
func splitReply(reply *runtime.RemoteObject) (encoded []byte, met suspects, err error) {
	if reply.Type == "string" || reply.DeepSerializedValue == nil {
		var whole string
		err = cdp.Decode(reply.Value, &whole)
		return []byte(whole), met, err
	}
	var items []struct {
		Type  string       `json:"type"`
		Value jsonv2.Value `json:"value"`
	}
	if err := cdp.Decode(reply.DeepSerializedValue.Value, &items); err != nil {
		return nil, met, err
	}
	for _, item := range items {
		var piece string
		var node struct {
			ShadowRoot *struct {
				Value struct{ BackendNodeID protocol.BackendNodeID }
			}
		}
		if item.Type == "string" {
			err = cdp.Decode(item.Value, &piece)
		} else {
			met.hosts++
			err = json.Unmarshal(item.Value, &node)
		}
		if err != nil {
			return nil, met, err
		}
		if encoded = append(encoded, piece...); node.ShadowRoot != nil {
			met.closedRoots = append(met.closedRoots, node.ShadowRoot.Value.BackendNodeID)
		}
	}
	return encoded, met, nil
}

// answer asks a question, unless it was foreseen. Those that are expected to follow go with it, which saves their round trips.
func (d *document) answer(ctx context.Context, q question, expected ...question) (answer, error) {
	d.page.mu.Lock()
	answers := d.foreseen
	if d.session != d.page.session && ctx.Value(inPassing{}) == nil {
		d.page.subject = d
	}
	d.page.mu.Unlock()
	if len(answers) == 0 || answers[0].question.Method != q.Method || !bytes.Equal(answers[0].question.Args, q.Args) {
		var err error
		if answers, err = d.pose(slices.Concat([]question{q}, expected)...).answers(ctx); err != nil {
			return answer{}, err
		}
	}
	d.page.mu.Lock()
	defer d.page.mu.Unlock()
	d.foreseen = answers[1:]
	return answers[0], nil
}

// DropForeseen forgets the answers that were fetched ahead, for when time has passed or input has been sent since.
func (p *Page) DropForeseen() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if top := p.main.doc; top != nil {
		top.foreseen = nil
	}
}

func valueOf[T any](d *document, a answer) (value T, err error) {
	switch {
	case a.Gone:
		return value, errRemoved
	case a.Refusal != "":
		return value, errors.New(d.page.withRefs(a.Refusal))
	case a.Value == nil:
		return value, nil
	}
	return value, json.Unmarshal(a.Value, &value)
}

// ask calls a method of the helper.
func ask[T any](ctx context.Context, d *document, method string, args ...any) (T, error) {
	return askAhead[T](ctx, d, asking(method, args...))
}

func askAhead[T any](ctx context.Context, d *document, q question, expected ...question) (value T, err error) {
	a, err := d.answer(ctx, q, expected...)
	if err != nil {
		return value, err
	}
	return valueOf[T](d, a)
}
