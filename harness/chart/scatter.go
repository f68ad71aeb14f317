package chart

import (
	"image"
	"image/color"
	imagedraw "image/draw"
	"math"

	"gonum.org/v1/plot/vg"
)

// vectorPoints is the most points drawn as shapes. More become one image, so
// that time and file size stay small.
const vectorPoints = 1500

// edgedPoints is the most points that get a white edge, which washes a crowd out.
const edgedPoints = 200

func (v *view) points() (n int) {
	for _, s := range v.series {
		n += len(s.points)
	}
	return n
}

func (f frame) drawScatter(v *view) {
	n := v.points()
	radius := min(4, max(0.7, 11/math.Pow(float64(n), 0.24)))
	if n > vectorPoints {
		f.drawCloud(v, radius)
		return
	}
	for _, s := range v.series {
		for _, p := range s.points {
			if p.low < p.high {
				whisker(f.Canvas, s.style.colour, f.at(p.x, p.low), f.at(p.x, p.high))
			}
			if n > edgedPoints && s.basis == "" {
				fill(f, s.style.shape.path(f.at(p.x, p.y), vg.Length(0.8*radius)), s.style.colour)
			} else {
				s.style.marker(f.Canvas, f.at(p.x, p.y), vg.Length(radius), s.basis)
			}
		}
	}
}

// drawCloud stamps a dot for each pixel that holds a point of a series.
func (f frame) drawCloud(v *view, radius float64) {
	size := f.Size().Scale(pixelsPerPoint)
	cloud := image.NewRGBA(image.Rect(0, 0, int(size.X), int(size.Y)))
	dot := dotMask(radius * pixelsPerPoint)
	stamped := make([]*series, cloud.Rect.Dx()*cloud.Rect.Dy())
	for _, s := range v.series {
		colour := image.NewUniform(translucent(s.style.colour, 0.7))
		for _, p := range s.points {
			pixel := image.Pt(int(f.x.share(p.x)*float64(size.X)), int((1-f.y.share(p.y))*float64(size.Y)))
			if i := pixel.Y*cloud.Rect.Dx() + pixel.X; pixel.In(cloud.Rect) && stamped[i] != s {
				stamped[i] = s
				imagedraw.DrawMask(cloud, dot.Rect.Add(pixel), colour, image.Point{}, dot, dot.Rect.Min, imagedraw.Over)
			}
		}
	}
	f.DrawImage(f.Rectangle, cloud)
}

// dotMask returns a smooth-edged disc around the origin.
func dotMask(radius float64) *image.Alpha {
	reach := int(radius + 0.5)
	dot := image.NewAlpha(image.Rect(-reach, -reach, reach+1, reach+1))
	for y := -reach; y <= reach; y++ {
		for x := -reach; x <= reach; x++ {
			cover := min(1, max(0, radius+0.5-math.Hypot(float64(x), float64(y))))
			dot.SetAlpha(x, y, color.Alpha{A: uint8(0xff * cover)})
		}
	}
	return dot
}
