package report

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"

	"github.com/quarry/quarry/harness/results"
)

// adopt records the files that were written with no manifest: those of an earlier
// release, or a paper's directory that was copied here.
//
// A file is ours if drawing the stored tables gives its content again. One that differs
// was modified, if the report as a whole is reproduced. Otherwise it may as well come from
// other code or fonts, so it is recorded and a backup is kept.
func (m *manifest) adopt(ctx context.Context, sections []section) error {
	unrecorded := slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return m.hasPaper(s.Paper.Name) })
	if len(unrecorded) == 0 && len(m.Hashes) > 0 {
		return nil
	}
	// An earlier release left out the papers of other programs.
	pages, err := summary(slices.DeleteFunc(slices.Clone(sections), func(s section) bool { return s.foreign }))
	if err != nil {
		return err
	}
	reproduced := m.matches(Page, pages[Page])
	for _, s := range unrecorded {
		if err := m.adoptPaper(ctx, s, reproduced); err != nil {
			return err
		}
	}
	reproduced = reproduced || m.matches(readmeFile, pages[readmeFile]) || m.owns(Page) || m.owns(readmeFile)
	for name, content := range pages {
		if matches := m.matches(name, content); !m.owns(name) && (matches || m.hasSummaryFormat(name)) {
			m.adoptFile(name, matches, reproduced)
		}
	}
	return nil
}

func (m *manifest) adoptPaper(ctx context.Context, s section, reproduced bool) error {
	inPaper := func(name string) string { return path.Join(s.Paper.Name, name) }
	hasLaTeX := slices.ContainsFunc(s.Tables, func(t *results.Table) bool {
		return m.read(inPaper(t.Name+".tex")) != nil || m.read(inPaper(t.Name+".pdf")) != nil
	})
	drawn := results.Files{}
	if err := draw(ctx, drawn, s.Paper, s.Tables, Options{LaTeX: hasLaTeX}); err != nil {
		return err
	}
	modified := map[string]bool{}
	for name, content := range drawn {
		matches := m.matches(inPaper(name), content)
		modified[name] = !matches && m.read(inPaper(name)) != nil
		m.adoptFile(inPaper(name), matches, reproduced)
	}
	for _, t := range s.Tables {
		if t.Provenance.Experiment == "" { // It was stored by results.Save.
			continue
		}
		encoded, err := results.Encode(t)
		if err != nil {
			return err
		}
		// A table no longer gives its views if its values were edited.
		matchesViews := reproduced || !modified[t.Name+".svg"] && !modified[t.Name+".md"]
		for name := range encoded {
			// Earlier descriptions have fewer keys, so only the rows are compared.
			matches := path.Ext(name) == ".json" || m.matches(inPaper(name), encoded[name])
			m.adoptFile(inPaper(name), matches && matchesViews, reproduced)
		}
	}
	m.adoptFile(inPaper(paperFile), true, reproduced) // It has been decoded, if it exists.
	return nil
}

// adoptFile records a file, if it exists, as [manifest.adopt] describes.
func (m *manifest) adoptFile(name string, matches, reproduced bool) {
	content := m.read(name)
	if content == nil || !matches && reproduced {
		return
	}
	m.Hashes[name] = hashContent(content)
	if !matches {
		m.backups[path.Join(backupDir, name)] = content
	}
}

var pdfDate = regexp.MustCompile(`/(Creation|Mod)Date \(D:\d+\)`)

// matches reports whether the file has the expected content, apart from a PDF's dates.
func (m *manifest) matches(name string, expected []byte) bool {
	content := m.read(name)
	if path.Ext(name) == ".pdf" {
		return bytes.Equal(pdfDate.ReplaceAll(content, nil), pdfDate.ReplaceAll(expected, nil))
	}
	return bytes.Equal(content, expected)
}

// hasSummaryFormat reports whether one of summaryFiles has the format that [summary] gives it.
func (m *manifest) hasSummaryFormat(name string) bool {
	content := m.read(name)
	switch name {
	case claimsFile:
		isSigned := m.hasSummaryFormat(Page) || m.hasSummaryFormat(readmeFile)
		return isSigned && bytes.HasPrefix(content, newClaimsTable().CSV())
	case readmeFile:
		lastLine := content[bytes.LastIndexByte(bytes.TrimSpace(content), '\n')+1:]
		return bytes.HasPrefix(lastLine, []byte(signature))
	}
	return bytes.Contains(content, []byte(signature))
}
