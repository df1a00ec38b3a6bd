package dev.porthole.demo.bench;

import static java.util.stream.Collectors.joining;

import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A Markdown table under a heading. */
final class Table {
    private final String title;
    private final List<String> lines = new ArrayList<>();

    Table(String title, String... columns) {
        this.title = title;
        row((Object[]) columns);
        lines.add("| --- ".repeat(columns.length) + "|");
    }

    void row(Object... cells) {
        lines.add(Arrays.stream(cells)
                .map(cell -> cell instanceof Double value ? number(value) : cell.toString())
                .collect(joining(" | ", "| ", " |")));
    }

    boolean isEmpty() {
        return lines.size() == 2;
    }

    /** About three significant digits, which is all that a short run can tell. */
    static String number(double value) {
        String pattern = value >= 100 ? "#,##0" : value >= 10 ? "0.#" : "0.##";
        return new DecimalFormat(pattern, DecimalFormatSymbols.getInstance(Locale.ROOT)).format(value);
    }

    @Override
    public String toString() {
        return "\n### " + title + "\n\n" + String.join("\n", lines);
    }
}
