import com.yahoo.labs.samoa.instances.*;
import java.nio.*;
import java.nio.file.*;
import java.util.*;
import moa.cluster.*;
import moa.clusterers.AbstractClusterer;
import moa.clusterers.clustream.Clustream;
import moa.clusterers.clustream.WithKmeans;
import moa.clusterers.clustree.ClusTree;
import moa.clusterers.denstream.WithDBSCAN;
import moa.clusterers.macro.NonConvexCluster;

/** Answers each line "STREAM ROWS EVERY METHOD K OPTIONS" with a line of places; see streams.py. */
class Moa {
    public static void main(String[] args) {
        var replies = System.out;
        System.setOut(new java.io.PrintStream(java.io.OutputStream.nullOutputStream())); // MOA prints as it works
        var streams = new HashMap<String, List<Instance>>();
        for (var requests = new Scanner(System.in); requests.hasNextLine(); ) {
            String[] request = requests.nextLine().split(" ", 6);
            AbstractClusterer model = switch (request[3]) {
                case "clustream" -> new Clustream();
                case "clustree" -> new ClusTree();
                default -> new WithDBSCAN();
            };
            model.getOptions().setViaCLIString(request[5]);
            model.prepareForUse();
            var stream = streams.computeIfAbsent(request[0], name -> load(Path.of(args[0], name + ".mat")));
            var reports = new ArrayList<List<List<Double>>>();
            int rows = Integer.parseInt(request[1]), every = Integer.parseInt(request[2]);
            for (int seen = 0; seen < rows; seen += every) {
                learn(model, stream.subList(seen, seen + every));
                reports.add(places(model, Integer.parseInt(request[4])));
            }
            replies.println(reports);
        }
    }

    static void learn(AbstractClusterer model, List<Instance> rows) {
        for (Instance row : rows) model.trainOnInstanceImpl(row);
    }

    static List<List<Double>> places(AbstractClusterer model, int k) {
        Clustering found = k > 0 ? WithKmeans.kMeans_rand(k, model.getMicroClusteringResult()) : model.getClusteringResult();
        var places = new ArrayList<List<Double>>();
        for (int i = 0; found != null && i < found.size(); i++) {
            List<? extends Cluster> parts = found.get(i) instanceof NonConvexCluster whole ? whole.getMicroClusters() : List.of(found.get(i));
            for (Cluster part : parts) {
                var place = new ArrayList<>(List.of((double) i));
                for (double v : part.getCenter()) place.add(v);
                places.add(place);
            }
        }
        return places;
    }

    /** Reads a matrix in the binary form of gonum's mat.Dense. */
    static List<Instance> load(Path path) {
        try {
            var bytes = ByteBuffer.wrap(Files.readAllBytes(path)).order(ByteOrder.LITTLE_ENDIAN);
            int cols = (int) bytes.getLong(16);
            var attributes = new ArrayList<Attribute>();
            for (int c = 0; c < cols; c++) attributes.add(new Attribute("x" + c));
            var header = new InstancesHeader(new Instances("stream", attributes, 0));
            var rows = new ArrayList<Instance>();
            for (DoubleBuffer values = bytes.position(40).asDoubleBuffer(); values.hasRemaining(); ) {
                double[] row = new double[cols];
                values.get(row);
                var instance = new DenseInstance(1, row);
                instance.setDataset(header);
                rows.add(instance);
            }
            return rows;
        } catch (java.io.IOException e) {
            throw new java.io.UncheckedIOException(e);
        }
    }
}
