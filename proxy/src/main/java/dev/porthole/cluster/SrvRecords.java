package dev.porthole.cluster;

import com.mongodb.ServerAddress;
import dev.porthole.wire.WireFailure;
import dev.porthole.wire.WireFailure.Step;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Hashtable;
import java.util.List;
import java.util.Locale;
import javax.naming.Context;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.directory.Attribute;
import javax.naming.directory.DirContext;
import javax.naming.directory.InitialDirContext;

/** What DNS says about a {@code mongodb+srv} name. Its methods block, and throw {@link WireFailure}. */
final class SrvRecords {
    /** The JDK's address for this machine's own name servers. */
    static final String SYSTEM_RESOLVER = "dns:";

    record Seeds(ClusterUri uri, List<ServerAddress> hosts) {}

    private final ClusterUri uri;
    private final String resolver;
    private final String name;

    SrvRecords(ClusterUri uri, String resolver) {
        this.uri = uri;
        this.resolver = resolver;
        this.name = withoutRoot(uri.hosts().get(0).getHost());
    }

    Seeds seeds() {
        List<ServerAddress> hosts = hosts(List.of(), true);
        ClusterUri complete;
        try {
            complete = uri.withTxtRecords(lookUp(name, "TXT").stream()
                    .map(record -> record.replace("\"", ""))
                    .toList());
        } catch (IllegalArgumentException invalid) {
            throw new WireFailure(Step.DNS, "the TXT record of " + name + " cannot be used: " + invalid.getMessage());
        }
        if (complete.isLoadBalanced() && hosts.size() > 1) {
            throw new WireFailure(Step.DNS, "loadBalanced=true needs one host, but " + name + " lists several");
        }
        return new Seeds(complete, hosts);
    }

    /** The hosts to use now. Under {@code srvMaxHosts}, those in use keep their places. */
    List<ServerAddress> refresh(Collection<ServerAddress> inUse) {
        return hosts(inUse, false);
    }

    private List<ServerAddress> hosts(Collection<ServerAddress> inUse, boolean strict) {
        String service = "_" + uri.srvServiceName() + "._tcp." + name;
        List<ServerAddress> hosts = new ArrayList<>();
        for (String record : lookUp(service, "SRV")) {
            // Priority, weight, port and target.
            String[] fields = record.split(" ", -1);
            String target = withoutRoot(fields[3]);
            if (isInDomain(target)) {
                hosts.add(new ServerAddress(target, Integer.parseInt(fields[2])));
            } else if (strict) {
                throw new WireFailure(Step.DNS, service + " points to " + target + ", which is outside its domain");
            }
        }
        if (hosts.isEmpty()) {
            throw new WireFailure(Step.DNS, service + " has no usable SRV record");
        }
        Collections.shuffle(hosts);
        hosts.sort((one, other) -> Boolean.compare(inUse.contains(other), inUse.contains(one)));
        return hosts.stream()
                .distinct()
                .limit(uri.srvMaxHosts() == 0 ? hosts.size() : uri.srvMaxHosts())
                .toList();
    }

    /** DNS is not authenticated, so an answer may only name hosts that the same owner would hold certificates for. */
    private boolean isInDomain(String target) {
        boolean hasParent = name.indexOf('.') != name.lastIndexOf('.');
        return target.endsWith(hasParent ? name.substring(name.indexOf('.')) : "." + name);
    }

    @SuppressWarnings({"JdkObsolete", "BanJNDI"}) // The DNS provider returns text, and never loads an object.
    private List<String> lookUp(String domain, String type) {
        Hashtable<String, String> environment = new Hashtable<>();
        environment.put(Context.INITIAL_CONTEXT_FACTORY, "com.sun.jndi.dns.DnsContextFactory");
        environment.put(Context.PROVIDER_URL, resolver);
        try {
            DirContext dns = new InitialDirContext(environment);
            try {
                Attribute records = ((DirContext) dns.lookup(""))
                        .getAttributes(domain, new String[] {type})
                        .get(type);
                return records == null
                        ? List.of()
                        : Collections.list(records.getAll()).stream()
                                .map(String::valueOf)
                                .toList();
            } finally {
                dns.close();
            }
        } catch (NameNotFoundException absent) {
            return List.of();
        } catch (NamingException failure) {
            throw new WireFailure(Step.DNS, "no answer for the " + type + " record of " + domain);
        }
    }

    private static String withoutRoot(String host) {
        return (host.endsWith(".") ? host.substring(0, host.length() - 1) : host).toLowerCase(Locale.ROOT);
    }
}
