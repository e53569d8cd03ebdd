package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"path"
	"strings"

	"github.com/chromedp/cdproto/page"
)

const (
	// stripPixels bounds one capture, and so the memory that a picture of any size takes.
	stripPixels = 3 << 20
	// maxPixels is what can be encoded within a call, and maxFileSide what JPEG can describe.
	maxPixels, maxFileSide = 100 << 20, 65_000
	fileQuality            = 90
	// blockRows is how many rows the JPEG encoder reads at a time.
	blockRows = 16
)

// Format is a kind of picture file.
type Format = page.CaptureScreenshotFormat

// FormatOf returns the format that a file's name asks for.
func FormatOf(name string) (Format, error) {
	switch strings.ToLower(path.Ext(name)) {
	case ".png":
		return "png", nil
	case ".jpg", ".jpeg":
		return "jpeg", nil
	}
	return "", errors.New("path must end in .png, .jpg or .jpeg.")
}

// Write writes the whole subject, unscaled.
func (s Scene) Write(ctx context.Context, out io.Writer, format Format) error {
	width, height := s.Subject.Width, s.Subject.Height
	if max(width, height) > maxFileSide || width*height > maxPixels {
		return fmt.Errorf("%d×%d px is too large to save. Give a selector for a part of the page.", width, height)
	}
	if width*height <= stripPixels {
		data, err := s.capture(ctx, s.Subject, 1, page.CaptureScreenshotParams{Format: format, Quality: new(int64(fileQuality))})
		if err == nil {
			_, err = out.Write(data)
		}
		return err
	}
	whole := &strips{
		size: image.Pt(width, height), rows: stripPixels / width / blockRows * blockRows,
		load: func(from, rows int) (image.Image, error) { return s.strip(ctx, s.Subject.rows(from, rows)) },
	}
	var err error
	if format == "png" {
		err = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(out, whole)
	} else {
		err = jpeg.Encode(out, whole, &jpeg.Options{Quality: fileQuality})
	}
	return errors.Join(whole.err, err)
}

func (s Scene) strip(ctx context.Context, area Area) (image.Image, error) {
	data, err := s.capture(ctx, area, 1, page.CaptureScreenshotParams{Format: "png", OptimizeForSpeed: new(true)})
	if err != nil {
		return nil, err
	}
	// The browser is not trusted to send the size that was asked for.
	if size, err := png.DecodeConfig(bytes.NewReader(data)); err != nil || size.Width*size.Height > 2*stripPixels {
		return nil, errors.New("The browser sent a damaged picture.")
	}
	return png.Decode(bytes.NewReader(data))
}

// strips is a tall picture that holds only the strip being read. Both encoders read from the top down.
type strips struct {
	size image.Point
	rows int
	load func(from, rows int) (image.Image, error)

	from    int
	current image.Image
	err     error
}

func (s *strips) ColorModel() color.Model { return color.RGBAModel }
func (s *strips) Bounds() image.Rectangle { return image.Rectangle{Max: s.size} }

// Opaque spares the PNG encoder a pass over the whole picture.
func (s *strips) Opaque() bool { return true }

func (s *strips) At(x, y int) color.Color {
	if s.err == nil && (s.current == nil || y < s.from || y >= s.from+s.rows) {
		s.from = y - y%s.rows
		s.current, s.err = s.load(s.from, s.rows)
	}
	if s.err != nil {
		return color.Black
	}
	return s.current.At(x, y-s.from)
}
