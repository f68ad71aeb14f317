package scale

// trait is something that a trace does not show about a task.
type trait int

const (
	// whole tasks cannot be cut or joined.
	whole trait = 1 << iota
	// sampled tasks work on a sample of bounded size.
	sampled
	// drawing results together make a sample of bounded size, so what the driver does
	// with them does not grow.
	drawing
	// summary results have one size, whatever the partition's.
	summary
	// perRow results have an entry for each row. A cluster leaves them on the nodes,
	// and does there what the driver does with them.
	perRow
	// rowArgument is a broadcast with an entry for each row, of which a task needs
	// only its own. On a cluster they lie beside the rows.
	rowArgument
	// peeking tasks read only the start of their partitions.
	peeking
	// loadsAll tasks each read the same data whole, which on a cluster is a broadcast.
	loadsAll
	// saturating tasks stop searching once a neighbourhood is full. A thinned sample
	// is sparse and shows their cost for each row rising, which more rows end.
	saturating
)

// traits describes tasks by name. Any other can be cut freely, and its results
// grow with its input and go to the driver.
var traits = map[string]trait{
	"accesslog.needsHeader": peeking | summary,
	"accesslog.lastHeader":  summary,
	"visitors.cut":          perRow,
	"kmeans.survey":         summary,
	"kmeans.sample":         drawing,
	"silhouette.draw":       drawing,
	"kmeans.restart":        whole | sampled,
	"kmeans.assign":         summary,
	"kmeans.transition":     summary,
	"kmeans.label":          perRow,
	"kmeans.keep":           perRow,
	"kmeans.predict":        perRow,
	"dedup.learn":           whole,
	"dedup.number":          whole,
	"dedup.count":           whole,
	"dedup.settle":          whole,
	"dedup.exact":           whole,
	"dedup.rank":            whole,
	"kdtree.build":          rowArgument,
	"kdtree.tile":           rowArgument,
	"knn.pack":              rowArgument | perRow,
	"knn.file":              rowArgument,
	"dbscan.cores":          saturating,
	"dbscan.link":           saturating,
	"dbscan.label":          saturating | perRow,
	"knn.tree":              perRow,
	"knn.scan":              perRow,
	"knn.hash":              perRow,
	"knn.classify":          loadsAll,
	"knn.vote":              perRow,
}

func (s *stage) is(t trait) bool { return s.traits&t != 0 }
