package dev.porthole.demo.bench.loads;

import com.mongodb.client.MongoDatabase;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonValue;

/** The inputs of each load. They are drawn once, and the data that they read is written, when first asked for. */
public final class Inputs {
    private static final int INPUTS = 128;

    /** A very large question gets fewer inputs. */
    private static final int MOST_CHARACTERS = 4 << 20;

    private final MongoDatabase database;
    private final DataSet data;
    private final Set<BenchCollection> written = EnumSet.noneOf(BenchCollection.class);
    private final Map<String, List<Input>> inputs = new HashMap<>();

    public Inputs(MongoDatabase database, DataSet data) {
        this.database = database;
        this.data = data;
    }

    /** Draws a load's inputs, and has MongoDB answer each by its hand-written command. */
    public List<Input> of(Load load) {
        return inputs.computeIfAbsent(load.name(), name -> {
            load.collections().forEach(this::require);
            Random random = new Random(data.seed() * 31 + name.hashCode());
            List<Input> drawn = new ArrayList<>();
            int count = Math.min(
                    INPUTS,
                    MOST_CHARACTERS
                            / load.questions().get(0).arguments().toString().length());
            for (int n = 0; n < count; n++) {
                int index = n % load.questions().size();
                String key = load.key().apply(random);
                Question question = load.questions().get(index).withKey(key);
                drawn.add(new Input(name, index, key, question, answer(load, question)));
            }
            if (load.isQuery()
                    && drawn.stream().allMatch(input -> input.expected().isEmpty())) {
                throw new IllegalStateException("The load " + name + " finds nothing, so it would measure nothing.");
            }
            return drawn;
        });
    }

    private List<BsonValue> answer(Load load, Question question) {
        if (load.isQuery()) {
            return Input.rowsOf(
                    database.runCommand(BsonDocument.parse(question.command().toString()), BsonDocument.class));
        }
        return load.name().equals(Load.DESCRIBE)
                ? BenchCollection.ORDERS.visible().stream()
                        .<BsonValue>map(BsonString::new)
                        .toList()
                : List.of();
    }

    private void require(BenchCollection collection) {
        if (written.add(collection)) {
            data.write(collection, database);
        }
    }
}
