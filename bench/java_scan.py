"""Times the Java scan on 1,000 generated source files: `python bench/java_scan.py`.

In the typical tree, a fifth of the files are config classes, their sections and enums, and controllers, and
the rest are services. In the other, every file is one that the scan must read in full.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, RUNS = 1000, 5
HEADER = "package app.p{n};\n\nimport java.time.*;\nimport java.util.*;\nimport vendor.Confiqure;\n\n"
FIELD = """
    /** What {name} is for. */
    {marks}private {kind} {name}{value};

    public {kind} get{Name}() {{ return {name}; }}

    public void set{Name}({kind} {name}) {{ this.{name} = {name}; }}
"""
METHOD = """
    /** Does step {n}. */
    public List<String> step{n}(Map<String, Integer> counts, int least) {{
        List<String> found = new ArrayList<>();
        for (Map.Entry<String, Integer> entry : counts.entrySet()) {{
            if (entry.getValue() > least + {n}) found.add(entry.getKey().trim());
        }}
        return found;
    }}
"""
PLAIN = [
    ("@NotBlank @Size(max = 80) ", "String", "title", ""),
    ("@Min(1) @Max(60 * 24) ", "int", "minutes", " = 30"),
    ("", "boolean", "enabled", ""),
    ('@Confiqure.Gate(requires = "enabled") ', "LocalTime", "start", " = LocalTime.of(9, 0)"),
    ("", "List<String>", "tags", " = new ArrayList<>()"),
    ("", "Mode", "mode", " = Mode.SLOW"),
]


def fields(rows: list[tuple[str, str, str, str]]) -> str:
    return "".join(FIELD.format(marks=m, kind=k, name=n, Name=n.title(), value=v) for m, k, n, v in rows)


def feature(n: int) -> dict[str, str]:
    own = fields([*PLAIN, ("", "Section", "section", "")])
    tool = (
        f'@Confiqure.Tool @PostMapping("/try") public Mode try{n}(@RequestBody Section in) {{ return null; }}'
    )
    return {
        "Settings": f'@Confiqure(end = "/s{n}", tools = "try{n}")\npublic class Settings {{{own}}}\n',
        "Section": f"public class Section {{{fields(PLAIN)}}}\n",
        "Mode": "public enum Mode { SLOW, FAST }\n",
        "Api": f'@RequestMapping("/p{n}")\npublic class Api {{\n    {tool}\n{METHOD.format(n=0)}}}\n',
    }


def write_tree(folder: Path, features: int) -> int:
    services = (FILES - 4 * features) // features
    methods = "".join(METHOD.format(n=n) for n in range(15))
    lines = 0
    for n in range(features):
        files = {name: HEADER.format(n=n) + body for name, body in feature(n).items()}
        for name in (f"Service{number}" for number in range(services)):
            files[name] = f"package app.p{n};\n\nimport java.util.*;\n\npublic class {name} {{{methods}}}\n"
        (folder / f"app/p{n}").mkdir(parents=True)
        for name, content in files.items():
            (folder / f"app/p{n}/{name}.java").write_text(content)
            lines += content.count("\n")
    return lines


def scan_once(folder: str) -> None:
    """In a fresh process, with the imports counted."""
    wall, cpu = time.perf_counter(), time.process_time()
    from confiqure.declare.java.scan import scan

    endpoints = len(scan([Path(folder)]).endpoints)
    print(endpoints, time.perf_counter() - wall, time.process_time() - cpu)


def main() -> None:
    for label, features in (("typical", 50), ("every file needed", 250)):
        with tempfile.TemporaryDirectory() as folder:
            lines = write_tree(Path(folder), features)
            runs = [subprocess.check_output([sys.executable, __file__, folder]).split() for _ in range(RUNS)]
        endpoints, wall, cpu = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
        print(f"{label}: {lines:,} lines, {endpoints:.0f} endpoints: {cpu:.2f} s CPU, {wall:.2f} s wall")


if __name__ == "__main__":
    scan_once(sys.argv[1]) if sys.argv[1:] else main()
