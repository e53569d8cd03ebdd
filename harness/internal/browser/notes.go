package browser

import (
	"fmt"

	"porthole/harness/internal/text"
)

const maxNotes = 50

// note records something that happened, for the agents' replies.
func (t *Tab) note(line string) {
	t.update(func() {
		t.lastNote++
		t.notes = append(t.notes[max(len(t.notes)-maxNotes+1, 0):], line)
	})
}

// notesAfter returns the newest notes after seen, repeats folded, and the number of the last one.
func (t *Tab) notesAfter(seen int) (lines []string, last int) {
	const most = 6
	t.mu.Lock()
	defer t.mu.Unlock()
	told := 0
	for fresh := t.notes[max(len(t.notes)-(t.lastNote-seen), 0):]; len(fresh) > 0 && len(lines) < most; {
		repeats := 1
		for repeats < len(fresh) && fresh[repeats] == fresh[0] {
			repeats++
		}
		if lines = append(lines, fresh[0]); repeats > 1 {
			lines[len(lines)-1] += fmt.Sprintf(" (%d times)", repeats)
		}
		told, fresh = told+repeats, fresh[repeats:]
	}
	if untold := t.lastNote - seen - told; untold > 0 {
		lines = append(lines, fmt.Sprintf("(%s not shown.)", text.Count(untold, "more event")))
	}
	return lines, t.lastNote
}
