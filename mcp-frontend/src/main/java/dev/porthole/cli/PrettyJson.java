package dev.porthole.cli;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.io.JsonStringEncoder;

/** JSON for people: an object or a list stays on one line if it fits there, which Jackson's printers cannot do. */
final class PrettyJson {
    private static final int WIDTH = 100;

    private PrettyJson() {}

    static String of(Object tree) {
        return render("", tree, "");
    }

    private static String render(String label, @Nullable Object tree, String indent) {
        String inner = indent + "  ";
        List<String> parts = new ArrayList<>();
        if (tree instanceof Map<?, ?> members) {
            members.forEach((key, value) -> parts.add(render(quote(key.toString()) + ": ", value, inner)));
            return enclose(label + "{", parts, "}", indent);
        }
        if (tree instanceof Collection<?> elements) {
            elements.forEach(element -> parts.add(render("", element, inner)));
            return enclose(label + "[", parts, "]", indent);
        }
        return label + (tree instanceof String text ? quote(text) : String.valueOf(tree));
    }

    private static String enclose(String open, List<String> parts, String close, String indent) {
        String line = open + String.join(", ", parts) + close;
        if (parts.isEmpty() || (indent.length() + line.length() <= WIDTH && line.indexOf('\n') < 0)) {
            return line;
        }
        String newLine = "\n" + indent + "  ";
        return open + newLine + String.join("," + newLine, parts) + "\n" + indent + close;
    }

    private static String quote(String text) {
        return '"' + new String(JsonStringEncoder.getInstance().quoteAsCharArray(text)) + '"';
    }
}
