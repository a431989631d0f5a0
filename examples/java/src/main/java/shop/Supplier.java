package shop;

import confiqure.Confiqure;
import standins.Framework.*;

/** A wholesaler that you buy from. */
@Confiqure(end = "/suppliers", type = Confiqure.Type.MULTI, scope = Confiqure.Scope.UNLIMITED,
        tools = "rate_site", roles = {"owner", "buyer"})
@Confiqure.ToolGate(tool = "rate_site", requires = "terms && site_url != null && password != null",
        message = "I need your consent, the site and its password first.")
@JsonNaming(SnakeCaseStrategy.class)
public class Supplier {
    private static final String TERMS_FIRST = "Please accept the terms first.";

    @NotNull @Confiqure.Identity
    public String name;

    /** Where purchase orders go. */
    @NotNull @Email
    public String ordersEmail;

    /** Pro suppliers can be restocked automatically. */
    public Plan plan = Plan.BASIC;

    @Confiqure.Consent(id = "site-access", text = """
            I am allowed to give this shop access \
            to my account on this site.""")
    public Boolean terms;

    /** The supplier's ordering site. */
    @URL @Size(min = 1, max = 2083)
    @Confiqure.Gate(requires = "terms", message = TERMS_FIRST)
    public String siteUrl;

    @Confiqure.Secret(kind = Confiqure.SecretKind.PASSWORD)
    @Confiqure.Gate(requires = "terms", message = TERMS_FIRST)
    public String password;

    @Confiqure.SectionGate(requires = "plan == 'pro'")
    public Restock restock;

    @Confiqure.SystemOnly
    public Rating rating;

    public enum Plan {
        @JsonProperty("basic") BASIC,
        @JsonProperty("pro") PRO
    }

    @JsonNaming(SnakeCaseStrategy.class)
    public static class Restock {
        /** Order more when stock falls under this many units. */
        @Min(1) @Max(10_000)
        public int reorderBelow;

        /** Units in each order. */
        @Min(1) @Max(100_000)
        public int orderQuantity = 100;
    }

    /** @param products Products in their catalog. */
    public record Rating(@Min(1) @Max(5) int stars, int products) {}
}
