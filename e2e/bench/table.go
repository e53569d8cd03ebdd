//go:build linux

package main

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

type samples []float64

// percentile uses the nearest rank.
func (s samples) percentile(share float64) float64 {
	return slices.Sorted(slices.Values(s))[int(math.Ceil(share*float64(len(s))))-1]
}

func (s samples) median() float64 { return s.percentile(0.5) }

// String gives the median, and the 95th percentile in brackets where it differs.
func (s samples) String() string {
	if len(s) == 0 {
		return ""
	}
	median, high := figure(s.median()), figure(s.percentile(0.95))
	if high == median {
		return median
	}
	return median + " (" + high + ")"
}

// withMargin gives the median, and half the width of its 95% confidence interval. The
// interval's ends are found by rank, so it holds for any distribution. Five samples give none.
func (s samples) withMargin() string {
	if len(s) <= 5 {
		return fmt.Sprintf("%+.1f ±?", s.median())
	}
	reach := 0.98 / math.Sqrt(float64(len(s)))
	low, high := s.percentile(max(0.5-reach, 0.001)), s.percentile(min(0.5+reach, 1))
	return fmt.Sprintf("%+.1f ±%.1f", s.median(), (high-low)/2)
}

// figure rounds to about three digits.
func figure(value float64) string {
	decimals := 0
	for limit := 100.0; limit > 1 && math.Abs(value) < limit; limit /= 10 {
		decimals++
	}
	return strconv.FormatFloat(value, 'f', decimals, 64)
}

func milliseconds(action func()) float64 {
	began := time.Now()
	action()
	return time.Since(began).Seconds() * 1000
}

// table collects samples by row and column, each in the order of its first use.
type table struct {
	rows, columns []string
	cells         map[[2]string]samples
	differences   map[string]bool // The columns that are shown with their margin.
}

func newTable() *table {
	return &table{cells: map[[2]string]samples{}, differences: map[string]bool{}}
}

func (t *table) at(row, column string) samples { return t.cells[[2]string{row, column}] }

func (t *table) add(row, column string, values ...float64) {
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = append(t.at(row, column), values...)
}

func (t *table) addDifference(row, column string, value float64) {
	t.differences[column] = true
	t.add(row, column, value)
}

// time adds the milliseconds of each of several runs.
func (t *table) time(row, column string, runs int, action func(run int)) {
	for run := range runs {
		t.add(row, column, milliseconds(func() { action(run) }))
	}
}

// addRatio adds a column: the median of one column over the smallest median of some others.
func (t *table) addRatio(title, numerator string, denominators ...string) {
	for _, row := range t.rows {
		best := math.Inf(1)
		for _, column := range denominators {
			if cell := t.at(row, column); cell != nil {
				best = min(best, cell.median())
			}
		}
		if !math.IsInf(best, 1) {
			t.add(row, title, t.at(row, numerator).median()/best)
		}
	}
}

func (t *table) print(title, note string) {
	fmt.Printf("\n## %s\n\n%s\n\n| | %s |\n|---|%s\n", title, note, strings.Join(t.columns, " | "), strings.Repeat("--:|", len(t.columns)))
	for _, row := range t.rows {
		fmt.Print("| ", row)
		for _, column := range t.columns {
			if cell := t.at(row, column); t.differences[column] {
				fmt.Print(" | ", cell.withMargin())
			} else {
				fmt.Print(" | ", cell)
			}
		}
		fmt.Println(" |")
	}
}

// rotated starts the list further on in each round, so that no entry always comes first.
func rotated[T any](list []T, round int) []T {
	at := round % len(list)
	return slices.Concat(list[at:], list[:at])
}
