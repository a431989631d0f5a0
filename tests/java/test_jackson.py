"""Creators, accessors and constructors: what Jackson reads, and what a new object holds."""

import pytest

import confiqure as cq


@pytest.fixture
def shop(java):
    def children(source):
        return java(Shop=f"@Confiqure {source}").playbook("/shop").root.children

    return children


@pytest.mark.parametrize(
    "source",
    [
        "class Shop { final String key; @JsonCreator Shop(%s String k) { key = k; } }",
        "class Shop { final String key; Shop(%s String k) { this.key = k.trim(); } }",
        "class Shop extends B { Shop(%s String key) { super(key); } } class B { String key; }",
        "class Shop { String key; @JsonCreator static Shop of(%s String key) {} }",
        "record Shop(String key) { Shop(%s String key) { this.key = key; } }",
    ],
)
def test_a_creators_parameter_speaks_for_its_field(shop, source):
    field = shop(source % '@JsonProperty(value = "api_key", required = true) @Confiqure.Secret')["api_key"]
    assert field.required
    assert field.secret


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("@Data class Shop { String eTag, URL; int xAxis; public int yAxis; }", "etag url xaxis yAxis"),
        ("@Data @Builder @Jacksonized class Shop { String eTag; }", "eTag"),
        ('@Builder(setterPrefix = "with") @Jacksonized class Shop { String eTag; }', "etag"),
        ("@SuperBuilder @Jacksonized class Shop extends B {} @Data class B { String eTag; }", "eTag"),
        ("@Value @Builder @Jacksonized class Shop { int a = 1; @Builder.Default int b = 2; int c; }", "b c"),
        ("@Data class Shop { boolean is2fa, is_on, island; public boolean is_up; }", "2fa _on island is_up"),
        (
            "@Data @JsonAutoDetect(fieldVisibility = ANY, setterVisibility = NONE) "
            "class Shop { String eTag; boolean isOn; void setOn(boolean on) {} }",
            "eTag isOn",
        ),
        ('@JsonIncludeProperties("a") class Shop { int a, b; }', "a"),
        (
            'class Shop { int a; @JsonGetter("out") int getA() {} @JsonSetter("to") void setA(int a) {} }',
            "to",
        ),
        ("class Shop { String eTag; void seteTag(String e) { eTag = e; } }", "eTag"),
        ("class Shop { private String mName; void setName(String n) { mName = n; } }", "name"),
        ("@Data class Shop { String name; void setOldName(String n) { name = n; } }", "name"),
        ('@JsonIgnoreProperties(value = "pw", allowSetters = true) class Shop { String pw; }', "pw"),
        ("class Shop { int a; @JsonIgnore int getA() {} @JsonProperty void setA(int a) {} }", "a"),
        ("class Shop { int a, b; @JsonProperty int getA() {} @JsonIgnore void setA(int a) {} }", "b"),
    ],
)
def test_the_names_that_jackson_reads(shop, source, names):
    assert list(shop(source)) == names.split()


@pytest.mark.parametrize(
    "sku", ["record Sku(@JsonValue String v) {}", "class Sku { int n; @JsonValue String toString() {} }"]
)
def test_a_json_value_stands_for_its_class(fields, sku):
    assert fields("Sku a;", Sku=sku)["a"].kind == "text"


@pytest.mark.parametrize(
    "source",
    [
        "class Shop { final int port; Shop() { this(25); } Shop(int port) { this.port = port; } }",
        "class Shop extends B { static final int P = 25; Shop() { super(P); } }"
        "class B { int port = 1; B(int p) { port = p; } }",
        "class Shop extends B { Shop() { port = 25; } } class B { int port; }",
        "@Data class Shop { int port; Shop() { setPort(25); log.info(port); } }",
        "class Shop { int port; Shop() { setPort(25); } void setPort(int p) { port = p; } }",
        "class Shop { int port = 1; { port = 25; } Shop() { int port; port = 2; } }",
        "class Shop { int port, a; @JsonCreator Shop(int a) { if (a > 0) this.a = a; port = 25; } }",
    ],
)
def test_a_default_is_followed_through_constructors(shop, source):
    assert shop(source)["port"].default == 25


@pytest.mark.parametrize(
    "member",
    [
        'Shop() { tags.add("x"); }',
        'Shop() { getTags().add("x"); }',
        '{ Collections.addAll(this.tags, "x"); }',
        "Shop() { if (on()) port = 25; }",
        "Shop() { if (on()) return; port = 25; }",
        "Shop() { if (on()) init(); } void init() { port++; }",
        "Shop() { this(25); } Shop(int p) { port = p + 1; }",
        "Shop() { this(25); } Shop(int p) { p++; port = p; }",
        "Shop() { this(25); } Shop(int p) { port = p; } Shop(long p) {}",
        "Shop() { this(25, null); }",
        "Shop() { Defaults.apply(this); }",
    ],
)
def test_a_default_that_cannot_be_followed_is_refused(fields, member):
    with pytest.raises(cq.DefinitionError, match=r"Shop\.java:2: .*known only when the code runs"):
        fields(f"int port; List<String> tags = new ArrayList<>();\n{member}")


@pytest.mark.parametrize(
    ("member", "problem"),
    [
        ("Shop(@Confiqure.Secret String a) { this.a = a; }", "Jackson does not call this"),
        ("@JsonCreator Shop(@Confiqure.SystemOnly String b) {}", "no field is plainly given b"),
        ('Shop(@JsonProperty("n") int n) { a = "" + n; }', "no field is plainly given n"),
        ('@Accessors(prefix = "m") String mName;', "has prefix"),
        ('@Getter(onMethod_ = @JsonProperty("c")) String b;', "has onMethod_"),
        ("P p; @JsonFormat(shape = Shape.ARRAY) record P(int x) {}", "JSON form that is not known"),
        ("@JsonValue String b;", "no fields to ask for"),
        ("S s; record S(@JsonValue String v, @Confiqure.Secret String w) {}", "only the @JsonValue"),
    ],
)
def test_what_would_be_lost_is_refused(fields, member, problem):
    with pytest.raises(cq.DefinitionError, match=rf"Shop\.java:2: .*{problem}"):
        fields(f"String a;\n{member}")
