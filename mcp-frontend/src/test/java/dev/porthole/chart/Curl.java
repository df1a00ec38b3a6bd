package dev.porthole.chart;

import dev.porthole.demo.process.Programs;
import java.util.List;

/** An HTTP exchange through curl, which lets a test choose the Host header and the trusted certificate. */
record Curl(int status, String body) {
    /** The status is 0 when nothing answers. */
    static Curl fetch(String url, String... flags) {
        ProcessBuilder builder = new ProcessBuilder(
                "sh", "-c", "curl -q -s --noproxy '*' --max-time 60 -w '%{http_code}' \"$@\" || true", "sh", url);
        builder.command().addAll(List.of(flags));
        String output = Programs.run(builder);
        int statusStart = output.length() - 3;
        return new Curl(Integer.parseInt(output.substring(statusStart)), output.substring(0, statusStart));
    }
}
