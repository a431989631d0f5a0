package shop;

import confiqure.Confiqure;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import standins.Framework.*;

/** Keeps your prices competitive, within limits that you set. */
@Confiqure(end = "/repricing", scope = Confiqure.Scope.UNLIMITED,
        tools = {"connect_marketplace", "pick_products"}, roles = "owner")
@JsonNaming(SnakeCaseStrategy.class)
public class Repricing {
    @NotNull
    public Strategy strategy;

    /** Never sell below this, in dollars. */
    @NotNull @Money
    public BigDecimal minPrice;

    /** Never ask more than this, in dollars. */
    @NotNull @Money
    public BigDecimal maxPrice;

    /** How far below the lowest rival to go, in dollars. */
    @Money @Confiqure.Gate(requires = "strategy == 'beat_lowest'", required = true)
    public BigDecimal undercutBy;

    /** How often prices are checked. */
    @Min(5) @Max(24 * 60)
    public int intervalMinutes = 60;

    /** The SKUs to reprice. */
    public List<String> products = new ArrayList<>();

    @Confiqure.SystemOnly
    public Marketplace marketplace;

    @AssertTrue(message = "The minimum price cannot be above the maximum.")
    boolean isInOrder() {
        return minPrice.compareTo(maxPrice) <= 0;
    }

    public enum Strategy {
        @JsonProperty("match_lowest") MATCH_LOWEST,
        @JsonProperty("beat_lowest") BEAT_LOWEST,
        @JsonProperty("fixed_margin") FIXED_MARGIN
    }

    @JsonNaming(SnakeCaseStrategy.class)
    public record Marketplace(@NotNull String sellerName, @NotNull @Confiqure.Secret String accessToken) {}

    @Positive @Digits(integer = Integer.MAX_VALUE, fraction = 2)
    @interface Money {}
}
