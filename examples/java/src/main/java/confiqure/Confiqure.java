package confiqure;

import static java.lang.annotation.ElementType.FIELD;
import static java.lang.annotation.ElementType.METHOD;
import static java.lang.annotation.ElementType.PARAMETER;
import static java.lang.annotation.ElementType.TYPE;

import java.lang.annotation.Repeatable;
import java.lang.annotation.Target;

/**
 * Marks a class that users set up by chat. The annotations are read from source, so this file only lets them
 * compile: copy it to any package.
 */
@Target(TYPE)
public @interface Confiqure {
    /** The endpoint's address. By default, the class's name in snake_case. */
    String end() default "";
    Type type() default Type.SINGLE;
    Scope scope() default Scope.LIMITED;
    DataScope dataScope() default DataScope.ORG;
    String[] tools() default {};
    /** Only a token with one of these roles may change the record. */
    String[] roles() default {};

    enum Type { SINGLE, MULTI }
    enum Scope { LIMITED, UNLIMITED }
    enum DataScope { ORG, USER }
    enum SecretKind { PASSWORD, TOKEN, TOTP, OTHER }

    /** Records of this class can never be deleted from chat. */
    @Target(TYPE)
    @interface Protect {}

    /** The tool runs only while the predicate holds on the open record. */
    @Target(TYPE)
    @Repeatable(ToolGates.class)
    @interface ToolGate {
        String tool();
        String requires();
        String message() default "";
    }

    @Target(TYPE)
    @interface ToolGates {
        ToolGate[] value();
    }

    /** The conversation may write the field only while the predicate holds. */
    @Target(FIELD)
    @interface Gate {
        String requires();
        String message() default "";
        /** Whether the field is needed while the gate is open. */
        boolean required() default false;
    }

    /** A gate on every write at or under the field. */
    @Target(FIELD)
    @interface SectionGate {
        String requires();
        String message() default "";
    }

    /** Only the host or a tool's result fills the field. */
    @Target(FIELD)
    @interface SystemOnly {}

    /** Set only by the user's click on a card that shows the text word for word. */
    @Target(FIELD)
    @interface Consent {
        String id();
        String text();
    }

    /** Entered in a masked input and encrypted at rest. In a tool's input, it is filled from the record. */
    @Target({FIELD, PARAMETER})
    @interface Secret {
        SecretKind kind() default SecretKind.PASSWORD;
    }

    /** No two live records of one owner share this field's value. */
    @Target(FIELD)
    @interface Identity {}

    /** The field's options come from a tool. */
    @Target(FIELD)
    @interface Choices {
        String tool();
    }

    /** Other words that users have for the field. */
    @Target(FIELD)
    @interface Aliases {
        String[] value();
    }

    /** The field's earlier JSON names. Stored values follow it. */
    @Target(FIELD)
    @interface Renamed {
        String[] value();
    }

    /** What a String holds, such as "phone" or "country". */
    @Target({FIELD, PARAMETER})
    @interface Format {
        String value();
    }

    /** The method that receives events. */
    @Target(METHOD)
    @interface DefaultCallbackHook {}

    /** A method that a conversation may call. Its comment is its description. */
    @Target(METHOD)
    @interface Tool {
        String name() default "";
        /** If false, the method is only a contract, and the handler is in the host's page. */
        boolean serverSide() default true;
        boolean async() default false;
        boolean skipPermission() default true;
        /** The field of the open record that takes the result. */
        String writes() default "";
        boolean idempotent() default false;
        int timeoutSeconds() default 0;
        String[] roles() default {};
    }
}
