package standins;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Stand-ins for the annotations of Spring, Jackson and Bean Validation, so that a bare JDK compiles this. */
public interface Framework {
    @Retention(RetentionPolicy.RUNTIME)
    @interface RequestMapping { String value(); }

    @Retention(RetentionPolicy.RUNTIME)
    @interface PostMapping { String value(); }

    @interface RequestBody {}

    @Retention(RetentionPolicy.RUNTIME)
    @interface JsonNaming { Class<?> value(); }

    final class SnakeCaseStrategy {}

    @interface JsonProperty { String value(); }

    @interface JsonValue {}

    @interface NotNull {}

    @interface Email {}

    @interface URL {}

    @interface Positive {}

    @interface AssertTrue { String message(); }

    @interface Min { long value(); }

    @interface Max { long value(); }

    @interface Size { int min(); int max(); }

    @interface Digits { int integer(); int fraction(); }
}
