package dev.porthole.cluster;

import com.mongodb.ReadPreference;
import com.mongodb.ServerAddress;
import com.mongodb.connection.ClusterConnectionMode;
import com.mongodb.connection.ClusterDescription;
import com.mongodb.connection.ClusterType;
import com.mongodb.connection.ServerDescription;
import com.mongodb.connection.ServerSettings;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** Which servers may take a read, by the rules of MongoDB's server selection specification. */
record Selection(ReadPreference preference, int heartbeatMs, int localThresholdMs) {
    /** The suitable servers that are nearly as close as the closest. Those to avoid are a last resort. */
    List<ServerDescription> candidates(
            ClusterType type, Collection<ServerDescription> servers, Set<ServerAddress> avoided) {
        List<ServerDescription> suitable = suitable(type, List.copyOf(servers), avoided);
        long closest = Long.MAX_VALUE;
        for (ServerDescription server : suitable) {
            closest = Math.min(closest, server.getRoundTripTimeNanos());
        }
        long farthest = closest + TimeUnit.MILLISECONDS.toNanos(localThresholdMs);
        return suitable.stream()
                .filter(server -> server.getRoundTripTimeNanos() <= farthest)
                .toList();
    }

    List<ServerDescription> suitable(ClusterType type, List<ServerDescription> servers, Set<ServerAddress> avoided) {
        List<ServerDescription> others = suitable(
                type,
                servers.stream()
                        .filter(server -> !avoided.contains(server.getAddress()))
                        .toList());
        return others.isEmpty() && !avoided.isEmpty() ? suitable(type, servers) : others;
    }

    private List<ServerDescription> suitable(ClusterType type, List<ServerDescription> servers) {
        if (type == ClusterType.UNKNOWN) {
            return List.of();
        }
        if (type != ClusterType.REPLICA_SET) {
            return servers.stream().filter(ServerDescription::isOk).toList();
        }
        ServerSettings monitoring = ServerSettings.builder()
                .heartbeatFrequency(heartbeatMs, TimeUnit.MILLISECONDS)
                .build();
        return preference.choose(
                new ClusterDescription(ClusterConnectionMode.MULTIPLE, type, servers, null, monitoring));
    }

    /** The less busy of two that are drawn at random. */
    static <T> @Nullable T pick(List<T> candidates, ToIntFunction<T> load) {
        int count = candidates.size();
        if (count <= 1) {
            return count == 0 ? null : candidates.get(0);
        }
        int index = ThreadLocalRandom.current().nextInt(count);
        T one = candidates.get(index);
        T other = candidates.get((index + 1 + ThreadLocalRandom.current().nextInt(count - 1)) % count);
        return load.applyAsInt(one) <= load.applyAsInt(other) ? one : other;
    }

    /** Rendezvous hashing: a candidate that comes or goes moves only the hashes that are its own. */
    static <T> T pickBy(int hash, List<T> candidates, Function<T, String> name) {
        return Collections.max(
                candidates,
                Comparator.comparingLong(each -> new SplittableRandom(
                                ((long) hash << Integer.SIZE) ^ name.apply(each).hashCode())
                        .nextLong()));
    }

    /** A negative {@code average} means that there is none yet. */
    static long averageRoundTrip(long average, long sample) {
        return average < 0 ? sample : Math.round(0.2 * sample + 0.8 * average);
    }
}
