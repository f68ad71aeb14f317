package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/quarry/quarry/data/output"
	"github.com/quarry/quarry/harness/results"
)

const (
	// floatRows is the most lines of text that one float holds, so that it fits a page.
	floatRows = 40
	// texRows is the most rows that are written: LaTeX stops at a few dozen waiting floats.
	texRows = 200
	// longCell is the number of characters at which a cell wraps.
	longCell = 40
)

// latex returns the table as floats, each no wider than the text, for a document
// that loads booktabs and graphicx.
func latex(t *results.Table) []byte {
	caption := t.Title
	if warning := t.Provenance.Warning(); warning != "" {
		caption += " (" + warning + ")"
	}
	if t.Len() > texRows {
		caption += fmt.Sprintf(": the first %d of %s", texRows, output.Plural(t.Len(), "row"))
	}
	lines := t.Filter(func(row int) bool { return row < texRows }).Rounded()
	header, rows := lines[0], lines[1:]
	var tex []byte
	for continued := ""; continued == "" || len(rows) > 0; continued = ", continued" {
		tex = fmt.Appendf(tex, "\\begin{table}\n\\centering\n\\caption{%s%s}\n", escapeTeX(output.Printable(caption)), continued)
		tex = append(tex, `\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%`+"\n"...)
		tex = fmt.Appendf(tex, "\\begin{tabular}{%s}\n\\toprule\n%s\\midrule\n", texColumns(t.Columns, lines[1:]), texRow(header))
		for height := 0; height < floatRows && len(rows) > 0; rows = rows[1:] {
			tex = append(tex, texRow(rows[0])...)
			height += 1 + longest(rows[0])/longCell
		}
		tex = append(tex, "\\bottomrule\n\\end{tabular}}\n\\end{table}\n"...)
	}
	return tex
}

func texColumns(columns []results.Column, rows [][]string) string {
	var spec strings.Builder
	for j, column := range columns {
		switch {
		case column.Kind != results.KindText:
			spec.WriteString("r")
		case slices.ContainsFunc(rows, func(row []string) bool { return longest(row[j:j+1]) > longCell }):
			fmt.Fprintf(&spec, "p{%dem}", longCell/2)
		default:
			spec.WriteString("l")
		}
	}
	return spec.String()
}

func longest(cells []string) (characters int) {
	for _, cell := range cells {
		characters = max(characters, utf8.RuneCountInString(cell))
	}
	return characters
}

func texRow(cells []string) string {
	escaped := make([]string, len(cells))
	for j, cell := range cells {
		escaped[j] = escapeTeX(cell)
	}
	return strings.Join(escaped, " & ") + " \\\\\n"
}

// escapeTeX protects TeX's special characters, and spells out the mathematical
// ones that pdfLaTeX refuses.
var escapeTeX = func() func(string) string {
	pairs := []string{`\`, `\textbackslash{}`, `~`, `\textasciitilde{}`, `^`, `\textasciicircum{}`,
		`<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`, `[`, `{[}`, `*`, `{*}`, `--`, `-{}-`,
		`&`, `\&`, `%`, `\%`, `$`, `\$`, `#`, `\#`, `_`, `\_`, `{`, `\{`, `}`, `\}`, `−`, `$-$`}
	for symbol := range slices.Chunk(strings.Fields(`α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta ι iota κ kappa
		λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma τ tau υ upsilon φ varphi χ chi ψ psi ω omega
		Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega ≤ leq ≥ geq ≈ approx ≠ neq ∞ infty √ surd`), 2) {
		pairs = append(pairs, symbol[0], `$\`+symbol[1]+`$`)
	}
	return strings.NewReplacer(pairs...).Replace
}()
