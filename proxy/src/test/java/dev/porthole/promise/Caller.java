package dev.porthole.promise;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.porthole.command.CallFailure;
import dev.porthole.command.Page;
import dev.porthole.command.PageLimits;
import dev.porthole.command.Refusal;
import dev.porthole.command.Tool;
import dev.porthole.policy.Role;
import dev.porthole.proxy.Proxy;
import dev.porthole.proxy.ProxySettings;
import dev.porthole.query.CheckedQuery;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.bson.BsonDocument;

/** Calls Porthole through its facade, as the frontend does for one caller. */
final class Caller implements AutoCloseable {
    static final int LARGEST_PAGE = 200;
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Role role;
    private final Map<String, ?> claims;
    private final EventLoopGroup loops = Proxy.newEventLoops(1);
    private final EventLoop loop = loops.next();
    private final Proxy proxy;

    Caller(String uri, String policy, String claims) {
        this(uri, policy, claims, PATIENCE, 1 << 26);
    }

    Caller(String uri, String policy, String claims, Duration timeout, int maxBytes) {
        this.claims = Notation.tree(claims);
        role = roleOf(policy, this.claims);
        proxy = Proxy.open(new ProxySettings(uri, timeout, timeout, new PageLimits(50, LARGEST_PAGE, maxBytes)), loops);
    }

    static Role roleOf(String policy, Map<String, ?> claims) {
        String json = Notation.json(policy);
        return Proxy.readPolicy(
                        json.getBytes(UTF_8),
                        BsonDocument.parse(json).getDocument("databases").keySet())
                .roleFor(claims)
                .orElseThrow();
    }

    Reply call(Tool tool, String arguments) {
        return call(tool, Notation.tree(arguments));
    }

    Reply call(Tool tool, Map<String, ?> arguments) {
        return call(tool, arguments, query -> proxy.run(query, loop, proxy.deadline()));
    }

    Reply callByReferencePlan(Tool tool, String arguments) {
        return call(tool, Notation.tree(arguments), query -> proxy.runUnoptimised(query, loop, proxy.deadline()));
    }

    private Reply call(Tool tool, Map<String, ?> arguments, Function<CheckedQuery, Future<Page>> run) {
        long refusals = proxy.stats().gateRefusals();
        try {
            CheckedQuery query = proxy.check(tool, arguments, role, claims);
            byte[] page = await(() -> run.apply(query)).json();
            // The reference plan has answered in place of one that the gate refused.
            return new Reply(
                    proxy.stats().gateRefusals() == refusals ? Reply.ANSWERED : CallFailure.Kind.GATE.name(),
                    new String(page, UTF_8));
        } catch (Refusal refusal) {
            return new Reply(Reply.REFUSED, refusal.path() + ": " + refusal.reason());
        } catch (CallFailure failure) {
            return new Reply(failure.kind().name(), failure.reason());
        }
    }

    /** The command that the call would send. */
    BsonDocument explain(Tool tool, String arguments) {
        CheckedQuery query = proxy.check(tool, Notation.tree(arguments), role, claims);
        return await(() -> proxy.explain(query, loop));
    }

    private <T> T await(Callable<Future<T>> start) {
        return loop.submit(start)
                .syncUninterruptibly()
                .getNow()
                .syncUninterruptibly()
                .getNow();
    }

    @Override
    public void close() {
        proxy.close();
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    }
}
