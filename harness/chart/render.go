package chart

import (
	"bytes"
	"fmt"
	"image/color"
	"image/png"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgpdf"
	"gonum.org/v1/plot/vg/vgsvg"

	"github.com/quarry/quarry/data/output"
)

// Format is a file format, spelt as its extension without the dot.
type Format string

// The formats that a chart can be drawn in.
const (
	SVG Format = "svg"
	PNG Format = "png"
	PDF Format = "pdf"
)

// pixelsPerPoint is the resolution of a PNG: 144 dots an inch.
const pixelsPerPoint = 2

// FormatOf returns the format that a file's extension names. A command calls it
// to refuse a bad name before it starts work.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if !slices.Contains([]Format{SVG, PNG, PDF}, format) {
		return "", fmt.Errorf("cannot plot to %q: end the name with .svg, .png or .pdf", path)
	}
	return format, nil
}

// Save draws the chart into a file, atomically, in the format of its extension.
func (c *Chart) Save(path string, data Data) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	image, err := c.Render(format, data)
	if err != nil {
		return err
	}
	return output.WriteBytes(path, image)
}

// Render draws the chart and returns the file's content.
func (c *Chart) Render(format Format, data Data) ([]byte, error) {
	views, err := c.views(data)
	if err != nil {
		return nil, fmt.Errorf("chart %q: %w", c.Title, err)
	}
	pen := newPen(format)
	defer pen.close()
	page := c.layOut(views, pen)

	var file bytes.Buffer
	switch size := page.size(); format {
	case SVG:
		canvas := vgsvg.New(size.X, size.Y)
		page.draw(draw.New(canvas))
		_, err = canvas.WriteTo(&file)
		// Arial and Helvetica have Liberation Sans's widths, for viewers that lack it.
		const family = `style="font-family:Liberation Sans`
		return bytes.ReplaceAll(file.Bytes(), []byte(family), []byte(family+",Arial,Helvetica,sans-serif")), err
	case PNG:
		canvas := vgimg.NewWith(vgimg.UseWH(size.X, size.Y), vgimg.UseDPI(pixelsPerPoint*int(vg.Inch)))
		page.draw(draw.New(canvas))
		err = png.Encode(&file, canvas.Image())
	case PDF:
		canvas := pdfCanvas{vgpdf.New(size.X, size.Y)}
		page.draw(draw.New(canvas))
		_, err = canvas.WriteTo(&file)
	default:
		err = fmt.Errorf("unknown chart format %q", format)
	}
	return file.Bytes(), err
}

// pdfCanvas corrects vgpdf, which takes a colour's premultiplied channels for
// straight ones and so draws translucent colours too dark.
type pdfCanvas struct{ *vgpdf.Canvas }

func (c pdfCanvas) SetColor(colour color.Color) {
	c.Canvas.SetColor(color.RGBA(color.NRGBAModel.Convert(colour).(color.NRGBA)))
}
