package shop;

import confiqure.Confiqure;
import java.time.LocalTime;
import java.util.List;
import java.util.Locale;
import standins.Framework.*;

/** How we tell you what happens in your shop. */
@Confiqure(end = "/notifications", dataScope = Confiqure.DataScope.USER, scope = Confiqure.Scope.UNLIMITED,
        tools = "send_test_alert")
@JsonNaming(SnakeCaseStrategy.class)
public class Notifications {
    /** Where alerts are sent. */
    @NotNull @Email
    public String email;

    /** How often you get a summary of sales. */
    @NotNull
    public Digest digest;

    /** Get a text message for urgent alerts. */
    @NotNull @Confiqure.Aliases({"texts", "text messages"})
    public Boolean sms;

    @Confiqure.Format("phone")
    @Confiqure.Gate(requires = "sms", message = "Turn SMS on first.", required = true)
    public String mobileNumber;

    /** What you want to hear about. */
    public List<Topic> topics = List.of(Topic.NEW_ORDERS, Topic.LOW_STOCK);

    /** The team chat channel that also gets alerts. */
    @Confiqure.Choices(tool = "list_channels")
    public String teamChannel;

    public QuietHours quietHours = new QuietHours();

    public enum Digest {
        @JsonProperty("daily") DAILY,
        @JsonProperty("weekly") WEEKLY,
        @JsonProperty("never") NEVER
    }

    public enum Topic {
        NEW_ORDERS, LOW_STOCK, RETURNS, REVIEWS, PAYOUTS;

        @JsonValue
        public String json() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public static class QuietHours {
        /** Hold alerts overnight. */
        public boolean enabled;

        @Confiqure.Gate(requires = "quiet_hours.enabled")
        public LocalTime start = LocalTime.of(22, 0);

        @Confiqure.Gate(requires = "quiet_hours.enabled")
        public LocalTime end = LocalTime.of(7, 0);
    }
}
