package visitors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/quarry/quarry/algos/traffic"
	"github.com/quarry/quarry/data/accesslog"
	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/data/table"
	"github.com/quarry/quarry/harness/model"
)

const kind = "visitors"

func init() { model.Register(kind, predict) }

// parameters is this job's part of a model file.
type parameters struct {
	Centers model.Floats `json:"centers"`
	Names   []string     `json:"names"`
	// A new log is read as the first was.
	Format       string `json:"log_format,omitempty"`
	ForwardedFor bool   `json:"forwarded_for,omitempty"`
}

// Save writes a model file that labels the lines of another log with these clusters.
func (r *Result) Save(path string) error {
	p := parameters{Centers: r.model.Centers.RawMatrix().Data, Format: r.log.parts[0].Format, ForwardedFor: r.log.parts[0].ForwardedFor}
	for _, c := range r.Clusters {
		p.Names = append(p.Names, c.Name)
	}
	return model.SaveAggregate(path, kind, table.Schema{Columns: traffic.FeatureNames()}, r.model.Scaler, p)
}

func predict(ctx context.Context, m *model.Model, request model.Request) (*model.Prediction, error) {
	var p parameters
	if err := m.Decode(&p); err != nil {
		return nil, err
	}
	features := traffic.FeatureNames()
	if !slices.Equal(m.Schema.Columns, features) || len(p.Names) == 0 || len(p.Centers) != len(p.Names)*len(features) {
		return nil, m.Damaged(errors.New("its centres are not those of visits"))
	}
	cfg := accesslog.Config{Options: request.Options, Encoding: request.Encoding, Format: cmp.Or(request.LogFormat, p.Format)}
	cfg.ForwardedFor = *cmp.Or(request.ForwardedFor, &p.ForwardedFor)
	log, err := read(ctx, []string{request.Path}, cfg)
	if err != nil {
		return nil, err
	}
	labels, err := traffic.Model{Scaler: m.Scaler, Centers: mat.NewDense(len(p.Names), len(features), p.Centers)}.Predict(ctx, log.visits, request.Options)
	if err != nil {
		return nil, err
	}
	prediction := &model.Prediction{Report: table.Report{Notes: slices.Concat(log.report.Notes(), legend(p.Names, log.visits, labels))}}
	for row, visit := range slices.Concat(log.visitsByLine()...) {
		if visit == 0 {
			prediction.Labels.Skipped = append(prediction.Labels.Skipped, row)
		} else {
			prediction.Labels.Values = append(prediction.Labels.Values, labels[visit-1])
		}
	}
	return prediction, nil
}

// legend names the labels, and tells of robots for which the model has no cluster.
func legend(names []string, visits []*traffic.Visit, labels []int) []string {
	sizes, roles := make([]int, len(names)), map[traffic.Role]int{}
	for i, label := range labels {
		sizes[label]++
		roles[visits[i].Role()]++
	}
	var notes []string
	for label, name := range names {
		notes = append(notes, fmt.Sprintf("label %d is %s: %s", label, name, output.Plural(sizes[label], "visit")))
	}
	for _, role := range []traffic.Role{traffic.Scanner, traffic.Crawler} {
		name := strings.ToLower(role.String())
		if roles[role] > 0 && !strings.Contains(strings.ToLower(strings.Join(names, " ")), name) {
			notes = append(notes, fmt.Sprintf("the model has no cluster of %s, and this log has %s like theirs: run quarry visitors on it",
				name, output.Plural(roles[role], "visit")))
		}
	}
	return notes
}
