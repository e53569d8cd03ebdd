package page

import (
	"fmt"
	"regexp"
	"strconv"
	"sync/atomic"
)

// maxRefs bounds what a tab remembers of a document that keeps making controls. The oldest refs go stale first.
const maxRefs = 100_000

// Refs numbers the refs of a workspace, so that none is ever reused, in any tab or browser.
type Refs struct{ last atomic.Int64 }

var markerPattern = regexp.MustCompile("\x01([0-9]{1,9})\\.([0-9]{1,9})\x02")

// withRefs turns the helper's markers into refs. An element gets its ref when an agent is first shown it.
func (p *Page) withRefs(words string) string {
	counter := p.host.Refs()
	p.mu.Lock()
	defer p.mu.Unlock()
	return markerPattern.ReplaceAllStringFunc(words, func(marker string) string {
		parts := markerPattern.FindStringSubmatch(marker)
		number, _ := strconv.Atoi(parts[1])
		id, _ := strconv.Atoi(parts[2])
		d := p.documents[number]
		if d == nil {
			return "(gone)"
		}
		if d.refs[id] == 0 {
			d.refs[id] = int(counter.last.Add(1))
			p.remember(d.refs[id], Element{doc: d, id: id})
		}
		return "@e" + strconv.Itoa(d.refs[id])
	})
}

func (p *Page) remember(ref int, e Element) {
	p.elements[ref] = e
	if len(p.elements) <= maxRefs {
		return
	}
	for old, element := range p.elements {
		if old < ref-maxRefs/2 {
			delete(p.elements, old)
			delete(element.doc.refs, element.id)
		}
	}
}

type staleRef int

func (ref staleRef) Error() string {
	return fmt.Sprintf("@e%d is stale: its element is no longer in this tab. Call browser_snapshot for the current refs.", int(ref))
}

func (p *Page) byRef(ref int) (Element, error) {
	if int64(ref) > p.host.Refs().last.Load() {
		return Element{}, fmt.Errorf("There is no ref @e%d. Call browser_snapshot for the current refs.", ref)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if e, known := p.elements[ref]; known {
		return e, nil
	}
	return Element{}, staleRef(ref)
}
