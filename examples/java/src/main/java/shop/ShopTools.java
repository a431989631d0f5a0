package shop;

import confiqure.Confiqure;
import confiqure.ConfiqureCallback;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import standins.Framework.*;
import standins.Json;

/** The shop's controller. It has no outside world, so its tools work on made-up data. */
@RequestMapping("/shop")
public class ShopTools {
    private static final Map<String, String> CHANNELS = Map.of(
            "C100", "#orders", "C101", "#warehouse", "C102", "#returns", "C103", "#finance", "C104", "#general");

    public record Search(@NotNull String query) {}

    /** List the team chat's channels. */
    @Confiqure.Tool(name = "list_channels", idempotent = true)
    @PostMapping("/channels")
    public Map<String, String> listChannels(@RequestBody Search search) {
        String query = search.query().toLowerCase(Locale.ROOT);
        Map<String, String> found = new TreeMap<>(CHANNELS);
        found.entrySet().removeIf(e -> !(e.getKey() + " " + e.getValue()).toLowerCase(Locale.ROOT).contains(query));
        return found;
    }

    public record OpenRecord(String confiqureKey) {}

    /** Send a test alert, to check that alerts arrive. */
    @Confiqure.Tool(name = "send_test_alert", skipPermission = false)
    @PostMapping("/test-alert")
    public String sendTestAlert(@RequestBody OpenRecord open) {
        return open.confiqureKey() == null
                ? "Finish the setup first, so that I know where to send it."
                : "This demo sends no mail, but the alert would follow record " + open.confiqureKey() + ".";
    }

    @JsonNaming(SnakeCaseStrategy.class)
    public record SiteLogin(
            @NotNull @URL @Size(min = 1, max = 2083) String siteUrl,
            @NotNull @Confiqure.Secret String password) {}

    /** Log in to the supplier's site and rate its catalog. */
    @Confiqure.Tool(name = "rate_site", async = true, writes = "rating", timeoutSeconds = 60, skipPermission = false)
    @PostMapping("/rate-site")
    public void rateSite(@RequestBody SiteLogin login, ConfiqureCallback<Supplier.Rating> reply) {
        int seed = login.siteUrl().hashCode() >>> 1;
        CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS).execute(() -> {
            if (login.password().length() < 8) {
                reply.fail("The site refused that password.");
            } else {
                reply.reply(new Supplier.Rating(3 + seed % 3, 200 + seed % 4000));
            }
        });
    }

    public static class Filter {
        public String query = "";
    }

    /** Pick the products to reprice from the shop's catalog. */
    @Confiqure.Tool(name = "pick_products", serverSide = false, writes = "products", idempotent = true)
    public List<String> pickProducts(@RequestBody Filter filter) {
        throw new UnsupportedOperationException("The handler is in the host's page.");
    }

    /** Connect the shop's marketplace account. */
    @Confiqure.Tool(name = "connect_marketplace", async = true, writes = "marketplace")
    @PostMapping("/connect")
    public void connectMarketplace(ConfiqureCallback<Repricing.Marketplace> reply) {
        reply.reply(new Repricing.Marketplace("Demo Seller", "made-up-token"));
    }

    @Confiqure.DefaultCallbackHook
    @PostMapping("/events")
    public void onEvent(@RequestBody Map<String, Object> event) {
        System.out.println("event " + Json.write(event));
    }
}
