package scale

import "testing"

func TestVerdict(t *testing.T) {
	for want, own := range map[string]Rival{
		"No simulated spark cluster of up to 1,024 nodes beats that.":                                                 {},
		"No simulated spark cluster of up to 1,024 nodes beats that; with code as fast as Quarry's it takes 9 nodes.": {Tuned: new(9)},
		"A simulated spark cluster beats that with 1 node.":                                                           {Nodes: new(1), Tuned: new(1)},
		"A simulated spark cluster beats that with 12 nodes; with code as fast as Quarry's it takes 6 nodes.":         {Nodes: new(12), Tuned: new(6)},
	} {
		own.Profile = "spark"
		r := Result{Machine: Machine{Cores: 2, Seconds: 0.029}, Cluster: Hardware{Profile: "spark"}, BreakEven: []Rival{{Profile: "bare"}, own}}
		if got := r.verdict(); got != "This machine takes 29 ms on 2 cores. "+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
