import de.lmu.ifi.dbs.elki.application.KDDCLIApplication;
import java.util.Arrays;

/** Runs ELKI once for each seed in one JVM, so that later runs are timed after compilation. */
public class RepeatElki {
    /** Takes the number of runs, then ELKI's arguments, in which SEED stands for the run. */
    public static void main(String[] args) {
        for (int run = 0; run < Integer.parseInt(args[0]); run++) {
            String seed = Integer.toString(run);
            KDDCLIApplication.main(
                Arrays.stream(args).skip(1).map(x -> x.replace("SEED", seed)).toArray(String[]::new));
        }
    }
}
