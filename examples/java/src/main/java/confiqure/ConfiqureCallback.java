package confiqure;

/** How an async tool answers, at any later time and from any thread. */
public interface ConfiqureCallback<T> {
    void reply(T result);

    /** The conversation sees the message. */
    void fail(String message);

    /** Shows a link card, as for OAuth. The call stays open for its reply. */
    void openUrl(String url, String label);
}
