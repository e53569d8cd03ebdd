package page

import (
	"context"
	"encoding/json"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/cdp/jsonv2"
	"github.com/chromedp/cdproto/runtime"
)

// survey is ask for a method that walks the page. It asks again whenever the walk met a closed shadow root.
func survey[T any](ctx context.Context, d *document, method string, args ...any) (T, error) {
	rounds, err := surveyRounds[T](ctx, d, method, args...)
	return rounds[len(rounds)-1], err
}

func surveyRounds[T any](ctx context.Context, d *document, method string, args ...any) (rounds []T, err error) {
	const deepestNesting = 12
	for adopted := true; adopted && err == nil && len(rounds) < deepestNesting; {
		var a answer[T]
		a, err = receive[T](ctx, d, d.send(method, args...))
		rounds = append(rounds, a.Value)
		if adopted = false; a.Hosts && err == nil {
			adopted, err = d.adoptClosedRoots(ctx)
		}
	}
	return rounds, err
}

// adoptClosedRoots hands the helper the closed shadow roots of the elements that it suspects.
func (d *document) adoptClosedRoots(ctx context.Context) (adopted bool, err error) {
	const batch, mostBatches = 1000, 20
	params := d.function("()=>porthole.takeCandidates()")
	params.SerializationOptions = &runtime.SerializationOptions{
		Serialization: "deep", MaxDepth: new(int64(1)),
		AdditionalParameters: jsonv2.Value(`{"maxNodeDepth":0,"includeShadowTree":"none"}`),
	}
	for range mostBatches {
		list, err := d.run(ctx, params)
		if err != nil || list.DeepSerializedValue == nil {
			return adopted, err
		}
		d.release(list.ObjectID)
		var candidates []struct {
			Value struct {
				ShadowRoot *struct {
					Value struct{ BackendNodeID protocol.BackendNodeID }
				}
			}
		}
		if err := json.Unmarshal(list.DeepSerializedValue.Value, &candidates); err != nil {
			return adopted, err
		}
		for _, candidate := range candidates {
			if root := candidate.Value.ShadowRoot; root != nil {
				if err := d.handOver(ctx, root.Value.BackendNodeID, "r=>porthole.adoptClosedRoot(r)"); err != nil {
					return adopted, err
				}
				adopted = true
			}
		}
		if len(candidates) < batch {
			break
		}
	}
	return adopted, nil
}
