package experiment

import "github.com/quarry/quarry/harness/results"

// Gain says in a sentence how our default compares with a paper's method. It
// sees simulated rows too, and must say so if it quotes one.
type Gain func(*Evidence) string

// Statement is what a [Gain] said, and the names of the tables that it read.
type Statement struct {
	Text   string
	Tables []string
}

// State returns the statements of those gains that the tables support.
func State(tables results.Set, gains ...Gain) []Statement {
	var statements []Statement
	for _, gain := range gains {
		claim := Claim{Simulated: true, Check: func(e *Evidence) (bool, string) { return true, gain(e) }}
		if t := claim.test(tables, nominal, atMedians); t.lacking == "" {
			statements = append(statements, Statement{t.measured, t.names()})
		}
	}
	return statements
}
