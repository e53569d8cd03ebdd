package logs

import (
	"slices"
	"sort"
)

// ring keeps the newest values within a count and a size, in the order of their marks.
type ring[T any] struct {
	maxCount, maxBytes int
	onDrop             func(T)

	entries     []entry[T]
	bytes       int
	dropped     int
	lastDropped Mark
}

type entry[T any] struct {
	mark  Mark
	bytes int
	value T
}

func (r *ring[T]) add(mark Mark, bytes int, value T) {
	r.entries = append(r.entries, entry[T]{mark, bytes, value})
	r.bytes += bytes
	r.trim()
}

// grow charges more bytes to the entry at mark. The next add makes room for them.
func (r *ring[T]) grow(mark Mark, bytes int) {
	if from := r.after(mark - 1); len(from) > 0 && from[0].mark == mark {
		from[0].bytes += bytes
		r.bytes += bytes
	}
}

func (r *ring[T]) trim() {
	for len(r.entries) > r.maxCount || r.bytes > r.maxBytes {
		oldest := r.entries[0]
		r.entries[0] = entry[T]{}
		r.entries = r.entries[1:]
		r.bytes -= oldest.bytes
		r.dropped++
		r.lastDropped = oldest.mark
		if r.onDrop != nil {
			r.onDrop(oldest.value)
		}
	}
}

// after returns the entries that are newer than mark. The slice is the ring's own.
func (r *ring[T]) after(mark Mark) []entry[T] {
	return r.entries[sort.Search(len(r.entries), func(i int) bool { return r.entries[i].mark > mark }):]
}

// newest returns the last value that matches, or the zero value.
func (r *ring[T]) newest(matches func(T) bool) (value T) {
	for _, e := range slices.Backward(r.entries) {
		if matches(e.value) {
			return e.value
		}
	}
	return value
}

// droppedFor counts all that the ring has dropped, if a reader at mark has missed any of it.
func (r *ring[T]) droppedFor(mark Mark) int {
	if r.lastDropped <= mark {
		return 0
	}
	return r.dropped
}
