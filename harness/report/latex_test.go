package report

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/quarry/quarry/harness/results"
)

func TestLaTeXFitsThePage(t *testing.T) {
	table := results.New("hard", "β ≤ 50% · $1", results.Text("a_b"), results.Text("note"), results.Float("time", "µs"))
	for range 1000 {
		table.Add(`[1] *\~^<>|&#{} ρ × 2`, strings.Repeat("A long remark. ", 6), -1e-9)
	}
	tex := string(latex(table))
	if strings.Count(tex, "A long remark") != 6*texRows || !strings.Contains(tex, `\caption{$\beta$ $\leq$ 50\% · \$1: the first 200 of 1,000 rows, continued}`) {
		t.Errorf("got\n%s", tex)
	}

	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	command := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-draftmode", "paper.tex")
	command.Dir = t.TempDir()
	document := `\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}` + tex + `\end{document}`
	if err := os.WriteFile(filepath.Join(command.Dir, "paper.tex"), []byte(document), 0o666); err != nil {
		t.Fatal(err)
	}
	log, err := command.CombinedOutput()
	if err != nil || strings.Contains(string(log), "Overfull") || strings.Contains(string(log), "too large") {
		t.Errorf("error %v:\n%s", err, log)
	}
}
