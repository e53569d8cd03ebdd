package trace

import (
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"iter"
	"net/http"
	"time"

	"porthole/harness/internal/text"
)

//go:embed report.tmpl
var reportTemplate string

// Summary counts what a report holds.
type Summary struct {
	Calls       int  `json:"calls"`
	Failed      int  `json:"failed"`
	Screenshots int  `json:"screenshots"`
	Full        bool `json:"full"` // Later calls were not recorded.
}

// Report is a recording that has been opened for reading.
type Report struct {
	Summary
	source   *reader
	troubled []int
}

// Open reads the recording so far. The caller closes the report.
func (r Recording) Open() (*Report, error) {
	source, err := r.open()
	if err != nil {
		return nil, err
	}
	report := &Report{source: source, Summary: Summary{Full: source.size >= maxBytes}}
	for number, call := range source.calls() {
		report.Calls++
		if call.Failed {
			report.Failed++
		}
		if call.Image != nil {
			report.Screenshots++
		}
		if call.Failed || call.HasProblems() {
			report.troubled = append(report.troubled, number)
		}
	}
	return report, nil
}

// Close leaves the recording as it is.
func (r *Report) Close() error { return r.source.file.Close() }

// WriteHTML writes a page that needs no other file and runs no script. It holds one call in memory at a time.
func (r *Report) WriteHTML(out io.Writer) error {
	page, err := template.New("report").Funcs(template.FuncMap{
		"count":   text.Count,
		"dataURL": dataURL,
		"since":   func(at time.Time) time.Duration { return at.Sub(r.source.Started).Round(100 * time.Millisecond) },
	}).Parse(reportTemplate)
	if err != nil {
		return err
	}
	err = page.Execute(out, struct {
		header
		Summary  Summary
		Troubled []int
		Calls    iter.Seq2[int, Call]
	}{r.source.header, r.Summary, r.troubled, r.source.calls()})
	return errors.Join(err, r.source.err)
}

func dataURL(image []byte) template.URL {
	return template.URL("data:" + http.DetectContentType(image) + ";base64," + base64.StdEncoding.EncodeToString(image))
}
