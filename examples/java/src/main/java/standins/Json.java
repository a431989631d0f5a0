package standins;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A stand-in for Jackson: enough for maps, and for records of text and numbers. It trusts its input's form. */
public final class Json {
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\[\\]{}]|[\\w.+-]+");
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u[0-9a-fA-F]{4}|.)");

    private Json() {}

    public static Object read(String json, Class<?> type) throws ReflectiveOperationException {
        var tokens = TOKEN.matcher(json).results().map(MatchResult::group).iterator();
        Object value = value(tokens.next(), tokens);
        if (!type.isRecord()) {
            return value;
        }
        List<Object> arguments = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            arguments.add(((Map<?, ?>) value).get(nameOf(component)));
        }
        return type.getConstructors()[0].newInstance(arguments.toArray());
    }

    private static Object value(String token, Iterator<String> rest) {
        if (token.equals("{")) {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (String key = rest.next(); !key.equals("}"); key = rest.next()) {
                map.put(value(key, rest), value(rest.next(), rest));
            }
            return map;
        }
        if (token.equals("[")) {
            List<Object> list = new ArrayList<>();
            for (String item = rest.next(); !item.equals("]"); item = rest.next()) {
                list.add(value(item, rest));
            }
            return list;
        }
        return switch (token) {
            case "null" -> null;
            case "true", "false" -> Boolean.valueOf(token);
            default -> token.startsWith("\"") ? unquoted(token) : new BigDecimal(token);
        };
    }

    private static String unquoted(String token) {
        return ESCAPE.matcher(token.substring(1, token.length() - 1)).replaceAll(escape -> {
            String code = escape.group(1);
            String meant = code.length() > 1 ? String.valueOf((char) Integer.parseInt(code.substring(1), 16))
                    : code.equals("/") ? code : escape.group().translateEscapes();
            return Matcher.quoteReplacement(meant);
        });
    }

    public static String write(Object value) {
        if (value instanceof String text) {
            return text.chars()
                    .mapToObj(c -> c < ' ' || c == '"' || c == '\\' ? "\\u%04x".formatted(c) : "" + (char) c)
                    .collect(Collectors.joining("", "\"", "\""));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Json::write).collect(Collectors.joining(",", "[", "]"));
        }
        if (value instanceof Map<?, ?> map) {
            return map.entrySet().stream().map(entry -> write(entry.getKey()) + ":" + write(entry.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        return value instanceof Record record ? write(componentsOf(record)) : String.valueOf(value);
    }

    private static Map<String, Object> componentsOf(Record record) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (RecordComponent component : record.getClass().getRecordComponents()) {
            try {
                map.put(nameOf(component), component.getAccessor().invoke(record));
            } catch (ReflectiveOperationException error) {
                throw new IllegalStateException(error);
            }
        }
        return map;
    }

    private static String nameOf(RecordComponent component) {
        boolean snake = component.getDeclaringRecord().isAnnotationPresent(Framework.JsonNaming.class);
        return snake ? component.getName().replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT) : component.getName();
    }
}
