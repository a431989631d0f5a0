package shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import confiqure.ConfiqureCallback;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import standins.Framework.PostMapping;
import standins.Framework.RequestMapping;
import standins.Json;

/** Serves the controller with the JDK's own HTTP server, and takes only calls that Confiqure has signed. */
public final class Host {
    private static final int MAX_BODY = 1_000_000;
    private static final int MAX_AGE_SECONDS = 300;
    private static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private final ShopTools controller = new ShopTools();
    private final String confiqureUrl = setting("CONFIQURE_URL").replaceAll("/*$", "") + "/";
    private final byte[] key = Base64.getDecoder().decode(setting("CONFIQURE_SIGNING_SECRET").replace("whsec_", ""));

    public static void main(String[] args) throws IOException {
        Host host = new Host();
        int port = args.length > 0 ? Integer.parseInt(args[0]) : 8080;
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        String prefix = ShopTools.class.getAnnotation(RequestMapping.class).value();
        for (Method method : ShopTools.class.getMethods()) {
            PostMapping mapping = method.getAnnotation(PostMapping.class);
            if (mapping != null) {
                server.createContext(prefix + mapping.value(), exchange -> host.handle(exchange, method));
            }
        }
        server.setExecutor(Executors.newCachedThreadPool());
        server.start();
        System.out.println("Listening on http://127.0.0.1:" + server.getAddress().getPort());
    }

    private static String setting(String name) {
        String value = System.getenv(name);
        if (value == null || value.isBlank()) {
            System.err.println("Set " + name + ". See docs/java.md.");
            System.exit(2);
        }
        return value.strip();
    }

    private void handle(HttpExchange exchange, Method method) throws IOException {
        String body = new String(exchange.getRequestBody().readNBytes(MAX_BODY), UTF_8);
        try {
            if (!isSigned(exchange.getRequestHeaders(), body)) {
                answer(exchange, 401, Map.of("error", "The signature is wrong."));
                return;
            }
            List<Object> arguments = new ArrayList<>();
            for (Class<?> type : method.getParameterTypes()) {
                String replyUrl = exchange.getRequestHeaders().getFirst("X-Confiqure-Reply-Url");
                arguments.add(type == ConfiqureCallback.class ? callback(replyUrl) : Json.read(body, type));
            }
            answer(exchange, 200, method.invoke(controller, arguments.toArray()));
        } catch (ReflectiveOperationException | GeneralSecurityException | RuntimeException error) {
            System.err.println(method.getName() + " failed: " + error.getClass().getName());
            answer(exchange, 500, Map.of());
        }
    }

    /** Standard Webhooks: an HMAC of the id, the time and the body. */
    private boolean isSigned(Headers headers, String body) throws GeneralSecurityException {
        String time = String.valueOf(headers.getFirst("webhook-timestamp"));
        long sent = time.matches("\\d{1,12}") ? Long.parseLong(time) : 0;
        if (Math.abs(Instant.now().getEpochSecond() - sent) > MAX_AGE_SECONDS) {
            return false;
        }
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key, "HmacSHA256"));
        byte[] digest = mac.doFinal((headers.getFirst("webhook-id") + "." + time + "." + body).getBytes(UTF_8));
        byte[] expected = ("v1," + Base64.getEncoder().encodeToString(digest)).getBytes(UTF_8);
        return Arrays.stream(String.valueOf(headers.getFirst("webhook-signature")).split(" "))
                .anyMatch(given -> MessageDigest.isEqual(given.getBytes(UTF_8), expected));
    }

    /** The signature does not cover headers, so a reply goes only to our own server. */
    private ConfiqureCallback<Object> callback(String replyUrl) {
        if (replyUrl == null || !replyUrl.startsWith(confiqureUrl)) {
            throw new IllegalArgumentException("The reply URL is not under CONFIQURE_URL.");
        }
        return new Reply(URI.create(replyUrl));
    }

    private record Reply(URI url) implements ConfiqureCallback<Object> {
        public void reply(Object result) {
            send(Map.of("result", result));
        }

        public void fail(String message) {
            send(Map.of("error", message));
        }

        public void openUrl(String link, String label) {
            send(Map.of("url", link, "label", label));
        }

        private void send(Map<String, Object> body) {
            HttpRequest request = HttpRequest.newBuilder(url).header("Content-Type", "application/json")
                    .POST(HttpRequest.BodyPublishers.ofString(Json.write(body))).build();
            int status = HTTP.sendAsync(request, HttpResponse.BodyHandlers.discarding()).join().statusCode();
            if (status >= 300) {
                System.err.println("A reply was refused with status " + status + ".");
            }
        }
    }

    private static void answer(HttpExchange exchange, int status, Object value) throws IOException {
        byte[] json = Json.write(value).getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, json.length);
        try (var out = exchange.getResponseBody()) {
            out.write(json);
        }
    }
}
