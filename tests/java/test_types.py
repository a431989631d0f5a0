"""Field types, defaults, JSON names and constraints."""

import pytest

import confiqure as cq
from confiqure.rules.scalars import Invalid
from confiqure.rules.shapes import shaped

PLAN = 'enum Plan { BASIC, @JsonProperty("pro") PRO }'


@pytest.mark.parametrize(
    ("declaration", "kind", "form", "default"),
    [
        ("int a", "int", "int32", 0),
        ("Long a = 60L * 0x3C + 0b1 - 010 + 1_000", "int", "int64", 4593),
        ("int a = -7 / 2", "int", "int32", -3),
        ("float a = 1.5f", "number", "", 1.5),
        ("boolean a", "bool", "", False),
        ("Boolean a = Boolean.TRUE", "bool", "", True),
        ("String a", "text", "", None),
        ('BigDecimal a = new BigDecimal("19.90")', "decimal", "decimal", "19.90"),
        ("BigDecimal a = BigDecimal.valueOf(250, 2)", "decimal", "decimal", "2.50"),
        ("LocalDate a = LocalDate.of(2030, Month.MAY, 1)", "text", "date", "2030-05-01"),
        ("LocalTime a = LocalTime.of(22, 0)", "text", "time", "22:00:00"),
        ("Instant a = Instant.now()", "text", "date-time", None),
        ("Duration a = Duration.ofMinutes(90)", "text", "duration", "PT1H30M"),
        ("ZoneId a = ZoneOffset.UTC", "text", "timezone", "UTC"),
        ('Currency a = Currency.getInstance("EUR")', "text", "currency", "EUR"),
        ("java.net.URI a", "text", "uri", None),
        ("Plan a = Plan.PRO", "choice", "", "pro"),
        ("DayOfWeek a = DayOfWeek.MONDAY", "choice", "", "MONDAY"),
        ("Optional<Integer> a = Optional.of(3)", "int", "int32", 3),
        ("OptionalInt a = OptionalInt.empty()", "int", "int32", None),
        ("List<String> a = new ArrayList<>(8)", "list", "", []),
        ("List<? extends Plan> a = new ArrayList<>(List.of(Plan.PRO))", "list", "", ["pro"]),
        ("Set<Plan> a = EnumSet.allOf(Plan.class)", "list", "", ["BASIC", "pro"]),
        ("int a[][] = {{1}, {}}", "list", "", [[1], []]),
        ("Map<Plan, Integer> a = Map.of(Plan.PRO, 5)", "dict", "", {"pro": 5}),
        ("Object a", "any", "", None),
        ("Size a = new Size(2, 3); record Size(int w, int h) {}", "object", "", {"w": 2, "h": 3}),
        ("Box a = new Box(); static class Box { int w = 2; }", "object", "", {"w": 2}),
        ("int a; Shop() { this.a = 4; }", "int", "int32", 4),
    ],
)
def test_types_and_defaults(fields, declaration, kind, form, default):
    field = fields(f"{declaration};", Plan=PLAN)["a"]
    assert (field.kind, field.format, field.default, field.required) == (kind, form, default, False)


def test_what_is_required(fields):
    found = fields("""
        String free; @NotNull String notNull; @NotBlank String notBlank = ""; @NonNull String lombok;
        @NotNull String hasDefault = "x"; @NotNull(groups = OnCreate.class) String sometimes;
        @JsonProperty(required = true) String jackson;
        int zero; @Min(1) int zeroIsTooLow; @NotEmpty List<String> some = new ArrayList<>();
        Login login = new Login(); Size size;
        static class Login { @NotNull String user; }
        record Size(int w, Integer h, @Confiqure.SystemOnly int area) {}""")
    assert [path for path, field in found.items() if field.required and "*" not in path] == [
        *("notNull", "notBlank", "lombok", "jackson", "zeroIsTooLow", "some", "login", "login.user", "size.w")
    ]


@pytest.mark.parametrize(
    ("declaration", "good", "bad"),
    [
        ("@Min(1) @Max(5) @Range(min = 2, max = 9) Integer", [2, 5], [1, 6]),
        ("@Positive Double", [0.1], [0]),
        ("Instant", ["2030-01-31T22:30:00+01:00"], ["2030-01-31T22:30:00"]),
        ("LocalDateTime", ["2030-01-31T22:30:00"], ["2030-01-31T22:30:00Z"]),
        ("Duration", ["P30D"], ["P1Y"]),
        ("Short", [32767], [32768]),
        ('@DecimalMin(value = "0.5", inclusive = false) BigDecimal', ["0.51"], ["0.5"]),
        ("@Digits(integer = 2, fraction = 1) BigDecimal", ["99.9"], ["100", "1.25"]),
        ("@Size(min = 2, max = 3) String", ["ab"], ["a", "abcd"]),
        ("@Size(max = 1) List<@Email String>", [["a@example.com"]], [["a"], ["a@example.com"] * 2]),
        ("Optional<@Min(3) Integer>", [3], [2]),
        ('@Pattern(regexp = "a|b+") String', ["a", "bb"], ["ab", "xa"]),
        ('@Pattern(regexp = "^a|b$") String', ["a"], ["ax"]),
        (r'@Pattern(regexp = "\\p{Upper}\\Q.*\\E", flags = Flag.CASE_INSENSITIVE) String', ["a.*"], ["ab"]),
        (r'@Pattern(regexp = "[\\w-.\\p{Blank}]+") String', ["a-b. c"], ["a,b"]),
        ('@Pattern(regexp = "a.*") @Pattern(regexp = ".*z") String', ["az"], ["a", "z"]),
        ("@NotBlank String", ["a"], [" "]),
        ("List<@NotBlank String>", [["a"]], [[" "]]),
        ('@NotBlank @Pattern(regexp = "[a ]+") String', ["a a"], [" ", "b"]),
        ("@AssertTrue Boolean", [True], [False]),
        ("@Sku String", ["abc"], ["abcd"]),
        ("Map<DayOfWeek, @Max(8) Integer>", [{"MONDAY": 8}], [{"MONDAY": 9}, {"SOMEDAY": 1}]),
    ],
)
def test_constraints_bind(fields, declaration, good, bad):
    field = fields(f"{declaration} a;", Sku="@Size(max = 3) @Constraint(validatedBy = {}) @interface Sku {}")[
        "a"
    ]
    assert [shaped(field, value, None) for value in good] == good
    for value in bad:
        with pytest.raises(Invalid):
            shaped(field, value, None)


def test_a_constraint_that_cannot_be_kept_is_reported(fields, caplog):
    fields(
        "@Future LocalDate a;\n@Iban String b;", Iban="@Constraint(validatedBy = V.class) @interface Iban {}"
    )
    assert "Shop.java:1: @Future is not enforced" in caplog.text
    assert "Shop.java:2: @Iban is not enforced" in caplog.text


def test_json_names(java):
    playbook = java(
        Shop="""
        @Confiqure @Data @JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
        @JsonIgnoreProperties("by_class")
        class Shop {
            private static final long serialVersionUID = 1L;
            private final int version = 2;
            @Builder.Default private final int maxItems = 2;
            transient Unknown cache; @JsonIgnore Unknown hidden; String byClass;
            String siteURLPath;
            @JsonProperty("e-mail") String email;
            private boolean isOpen;
            @Confiqure.Gate(requires = "isOpen && maxItems > 1") String onGetter;
            @JsonProperty("renamed") @NotNull public String getOnGetter() { return onGetter; }
        }"""
    ).playbook("/shop")
    found = playbook.root.children
    assert list(found) == ["max_items", "site_urlpath", "e-mail", "open", "renamed"]
    assert found["renamed"].required
    assert found["renamed"].gates[0].predicate.holds(playbook.lookup({"open": True}))


@pytest.mark.parametrize(
    ("strategy", "names"),
    [
        ("SnakeCase", "site_urlpath line2_text under use_http2 x_coord"),
        ("UpperSnakeCase", "SITE_URLPATH LINE2_TEXT UNDER USE_HTTP2 X_COORD"),
        ("KebabCase", "site-url-path line2-text _under use-htt-p2 x-coord"),
    ],
)
def test_naming_strategies_give_what_jackson_2_17_gives(java, strategy, names):
    body = "int siteURLPath, line2Text, _under, useHTTP2, xCoord;"
    catalog = java(A=f"@Confiqure @JsonNaming({strategy}Strategy.class) class A {{ {body} }}")
    assert list(catalog.playbook("/a").root.children) == names.split()


@pytest.mark.parametrize(
    ("body", "members"),
    [
        ("A, B_C; @JsonValue String json() { return name().toLowerCase(Locale.ROOT); }", ["a", "b_c"]),
        ('A("x"), B("y"); @JsonValue(false) final String s;', ["A", "B"]),
        (
            'A, B { String v() { return "b"; } }; @JsonValue String v() { return name(); }',
            ["A", "b"],
        ),
        ('A("x", 1), B("y", 2); final String s; @JsonValue final int n;', [1, 2]),
        (
            'A(1, "x"), B(2, "y"); final String code; E(int n, String c) { this.code = c; }'
            "@JsonValue public String getCode() { return this.code; }",
            ["x", "y"],
        ),
    ],
)
def test_an_enum_has_the_values_that_jackson_writes(fields, body, members):
    field = fields("E a = E.A;", E=f"enum E {{ {body} }}")["a"]
    assert (field.choices, field.default) == (members, members[0])


def test_polymorphic_types_become_tagged_unions(fields):
    found = fields(
        "Target target;",
        Target="""
        @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
        @JsonSubTypes(@JsonSubTypes.Type(value = Target.Mail.class, name = "mail"))
        sealed interface Target permits Target.Mail, Target.Hook {
            record Mail(@Email String address) implements Target {}
            @JsonTypeName("hook") record Hook(@Confiqure.Secret String token) implements Target {}
        }""",
    )
    assert {tag: list(own) for tag, own in found["target"].variants.items()} == {
        "mail": ["address"],
        "hook": ["token"],
    }
    assert found["target.token"].secret


@pytest.mark.parametrize(
    ("member", "problem"),
    [
        ("Shop parent;", "Shop is recursive"),
        ("List<Shop> branches;", "Shop is recursive"),
        ("Shape a; interface Shape {}", "Shape is abstract"),
        ("java.io.File a;", "java.io.File is not in the sources"),
        ("int a = Math.max(1, 2);", "known only when the code runs"),
        ("Map<List<String>, String> a;", "keys must be"),
        ('@JsonProperty("name") String a;', "two fields have the JSON name"),
        ('@JsonFormat(pattern = "dd/MM/yyyy") LocalDate a;', "ISO 8601"),
        ('@Pattern(regexp = "(") String a;', "cannot be used"),
        ('@Pattern(regexp = "[a-z&&[^b]]") String a;', "cannot be used"),
        ("E a; enum E { A; @JsonValue String v() { return lookUp(this); } }", "cannot be worked out"),
    ],
)
def test_what_cannot_be_known_is_not_guessed(fields, member, problem):
    with pytest.raises(cq.DefinitionError, match=rf"Shop\.java:2: .*{problem}"):
        fields(f"String name;\n{member}")
