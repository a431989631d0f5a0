"""Tools and the hook, from Spring controllers."""

import pytest

import confiqure as cq

TYPES = "record Login(@NotNull String site, @Confiqure.Secret String password) {} record Rating(int stars) {}"


@pytest.fixture
def api(java):
    def manifest(body, before='@RequestMapping("/api/")', **others):
        source = f"import java.util.concurrent.*; {before} class Api {{\n{body}\n}}"
        return java(Api=source, Types=TYPES, **others).manifest

    return manifest


def test_a_confiqure_tool(api):
    (tool,) = api("""
        /** Rates a site. */
        @Confiqure.Tool @PostMapping(path = {"/{id}", "rate"})
        CompletableFuture<ResponseEntity<Rating>> rateSite(
            @Valid @RequestBody Login login, @RequestHeader("webhook-id") String id,
            HttpServletRequest request
        ) {}""").tools
    assert (tool.name, tool.description, tool.url) == ("rateSite", "Rates a site.", "./api/rate")
    assert (tool.skip_permission, tool.server_side, tool.async_reply) == (True, True, False)
    assert (list(tool.parameters["properties"]), tool.parameters["required"]) == (
        ["site", "password"],
        ["site"],
    )
    assert tool.returns["required"] == ["stars"]


def test_an_async_tools_result_is_its_callbacks(api):
    (tool,) = api("""
        @Confiqure.Tool(name = "rate", async = true) @PostMapping
        ResponseEntity<String> start(@RequestBody Login login, ConfiqureCallback<Rating> reply) {}""").tools
    assert (tool.name, tool.description, tool.url, tool.async_reply) == ("rate", "Start", "./api/", True)
    assert (list(tool.parameters["properties"]), list(tool.returns["properties"])) == (
        ["site", "password"],
        ["stars"],
    )


@pytest.mark.parametrize(
    "part", ["HttpStatus a", "org.data.Page<Rating> a", "Out a", '@JsonFormat(pattern = "d/M") LocalDate a']
)
def test_what_cannot_be_read_in_a_result_is_any_json(api, caplog, part):
    (tool,) = api("@Confiqure.Tool @PostMapping Out f() {}", Out=f"record Out(int n,\n{part}) {{}}").tools
    assert (tool.returns["required"], "type" in tool.returns["properties"]["a"]) == (["n"], False)
    (warning,) = caplog.messages
    assert "Out.java:2: " in warning
    assert "any JSON" in warning


def test_a_result_may_be_any_json_as_a_whole(api, caplog):
    (tool,) = api("@Confiqure.Tool @PostMapping Page<Rating> f() {}").tools
    assert tool.returns is None
    assert "Api.java:2: the type Page cannot be resolved" in caplog.text


def test_a_result_has_what_its_getters_give(api):
    out = """@Getter class Out { String eTag;
        @JsonIgnore @Confiqure.Secret String pw; @JsonProperty void setPw(String p) { pw = p; } }"""
    (tool,) = api("@Confiqure.Tool @PostMapping Out f() {}", Out=out).tools
    assert list(tool.returns["properties"]) == ["etag"]


def test_a_result_lacks_what_is_write_only(api):
    out = """class Out { @NotNull @JsonProperty(access = Access.WRITE_ONLY) String pw; int a;
        @JsonSetter("to") void setA(int a) {} @JsonGetter("out") int getA() {} }"""
    (tool,) = api("@Confiqure.Tool @PostMapping Out f() {}", Out=out).tools
    assert list(tool.returns["properties"]) == ["out"]


def test_a_browser_tool_needs_no_mapping(api):
    (tool,) = api("@Confiqure.Tool(serverSide = false) ResponseEntity<?> pick(Rating given) {}").tools
    assert (tool.server_side, tool.url, tool.returns) == (False, None, None)
    assert list(tool.parameters["properties"]) == ["stars"]


def test_mappings_are_inherited_from_an_interface(api):
    (tool,) = api(
        "}  class Impl implements Spec { @Confiqure.Tool public void rate(Login login) {}",
        Spec="""@RequestMapping(Spec.BASE) interface Spec {
            String BASE = "v1";
            @RequestMapping(value = "/rate", method = {RequestMethod.GET, RequestMethod.POST})
            void rate(@RequestBody Login login);
        }""",
    ).tools
    assert (tool.url, tool.parameters["required"]) == ("./v1/rate", ["site"])


@pytest.mark.parametrize("again", ["", "@Confiqure.Tool"])
def test_a_tool_of_an_abstract_class_is_served_by_its_subclass(api, again):
    (tool,) = api(
        '/** Rates. */ @Confiqure.Tool @PostMapping("/rate") void rate() {}',
        before="abstract",
        Middle="abstract class Middle extends Api {}",
        Served=f'@RequestMapping("/v2") class Served extends Middle {{ {again} void rate() {{}} }}',
    ).tools
    assert (tool.url, tool.description) == ("./v2/rate", "Rates.")


def test_the_hook(api):
    manifest = api('@Confiqure.DefaultCallbackHook @PostMapping("events") void on(@RequestBody Unknown e) {}')
    assert (manifest.hook, manifest.hook_url) == (True, "./api/events")


def test_a_copilot_tool(api):
    (tool,) = api("""
        @CopilotTool(value = "Find orders", name = "undo", overridesBuiltInTool = true, skipPermission = true,
            defer = ToolDefer.NEVER, metadata = {
                @CopilotTool.MetadataEntry(key = "b", value = @CopilotTool.MetadataValue(bool = true)),
                @CopilotTool.MetadataEntry(key = "s",
                    value = @CopilotTool.MetadataValue(bool = true, str = "x")),
                @CopilotTool.MetadataEntry(key = "f", value = @CopilotTool.MetadataValue(str = "x", flags = {
                    @CopilotTool.MetadataFlag(name = "on", value = true),
                    @CopilotTool.MetadataFlag(name = "off", value = false)}))})
        @PostMapping("/find")
        List<String> find(
            @CopilotToolParam(value = "What to find", name = "q") String query, boolean open,
            @CopilotToolParam(value = "How many", required = false, defaultValue = "10") @Max(50) short limit,
            @CopilotToolParam(required = false) String note, Optional<String> tag, ToolInvocation call
        ) {}""").tools
    assert (tool.name, tool.description, tool.url, tool.defer) == (
        "undo",
        "Find orders",
        "./api/find",
        "never",
    )
    assert (tool.overrides_built_in_tool, tool.skip_permission) == (True, True)
    assert tool.metadata == {"b": True, "s": "x", "f": {"on": True, "off": False}}
    assert tool.parameters == {
        "type": "object",
        "properties": {
            "q": {"type": "string", "description": "What to find"},
            "open": {"type": "boolean"},
            "limit": {
                "type": "integer",
                "minimum": -32768,
                "maximum": 50,
                "description": "How many",
                "default": 10,
            },
            "note": {"type": "string"},
            "tag": {"type": "string"},
        },
        "required": ["q", "open"],
    }


def test_a_copilot_tool_with_no_mapping_is_listed_but_said_to_be_uncallable(api, caplog):
    (tool,) = api('@CopilotTool(value = "Get", defer = ToolDefer.NONE) void getHTTPStatus() {}').tools
    assert (tool.name, tool.url, tool.defer, tool.metadata) == ("get_http_status", None, None, None)
    assert not tool.skip_permission
    assert "Api.java:2: @CopilotTool get_http_status has no Spring mapping" in caplog.text


@pytest.mark.parametrize(
    ("member", "problem"),
    [
        ("@Confiqure.Tool void f() {}", "needs a Spring mapping"),
        (
            '@CopilotTool("F") void f() {} @Confiqure(tools = "f") record A(int a) {}',
            "which A uses, has no Spring",
        ),
        ("@Confiqure.DefaultCallbackHook void f() {}", "has no Spring mapping"),
        ("@Confiqure.Tool @GetMapping void f() {}", "does not take POST"),
        ('@Confiqure.Tool @PostMapping("${path}") void f() {}', "cannot be filled in"),
        ("@Confiqure.Tool @PostMapping void f(@RequestParam String q) {}", "one JSON body"),
        ("@Confiqure.Tool @PostMapping void f(Login login) {}", "Mark the input @RequestBody"),
        ("@Confiqure.Tool @PostMapping void f(@RequestBody String s) {}", "Wrap it in a record"),
        ("@Confiqure.Tool @PostMapping void f(ConfiqureCallback<Rating> r) {}", "Set async = true"),
        ('@Confiqure.Tool(writes = "a") @PostMapping Missing f() {}', "Missing cannot be resolved"),
        ("@Confiqure.Tool @PostMapping org.data.Page<Login> f() {}", "Page is not in the sources"),
        ('@Confiqure.Tool @PostMapping void f() {} @CopilotTool("F") void f(int a) {}', "as is the tool at"),
        ('@CopilotTool(" ") void f() {}', "has no description"),
        ('@CopilotTool("F") void f(@CopilotToolParam(defaultValue = "1.5") int a) {}', "cannot hold"),
    ],
)
def test_a_tool_that_could_not_be_called_is_refused(api, member, problem):
    with pytest.raises(cq.DefinitionError, match=rf"Api\.java:2: .*{problem}"):
        api(member)
