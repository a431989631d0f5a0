"""Java's literals as Python values (JLS 3.10)."""

from __future__ import annotations

import re

ESCAPE = re.compile(r"\\(u+[0-9a-fA-F]{4}|[0-3][0-7]{2}|[0-7]{1,2}|.)", re.DOTALL)
ESCAPED = {"b": "\b", "s": " ", "t": "\t", "n": "\n", "f": "\f", "r": "\r", "\n": ""} | {
    c: c for c in "\"'\\"
}
WHITE_SPACE = " \t\f"


def string(written: str) -> str:
    """A string, a text block or a character, with its quotes. Raises `ValueError` for a bad escape."""
    inside = _without_indent(written[3:-3]) if written.startswith('"""') else written[1:-1]
    return unescaped(inside)


def unescaped(inside: str) -> str:
    def meant(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] == "u" and len(code) > 1:
            return chr(int(code[-4:], 16))
        if code not in ESCAPED and code[0] not in "01234567":
            raise ValueError(f"\\{code} is not an escape")
        return ESCAPED[code] if code in ESCAPED else chr(int(code, 8))

    return ESCAPE.sub(meant, inside).encode("utf-16", "surrogatepass").decode("utf-16")


def _without_indent(block: str) -> str:
    """The line of the closing quotes counts for the margin, even if it is blank."""
    lines = block.split("\n")[1:]
    counted = [line for line in lines[:-1] if line.strip(WHITE_SPACE)] + lines[-1:]
    margin = min(len(line) - len(line.lstrip(WHITE_SPACE)) for line in counted)
    return "\n".join(line[margin:].rstrip(WHITE_SPACE) for line in lines)


def integer(written: str) -> int:
    digits = written.replace("_", "").lower()
    bits, digits = (64, digits[:-1]) if digits.endswith("l") else (32, digits)
    if digits == "0" or digits[0] != "0":
        return int(digits)
    return signed(int(digits, 8 if digits.isdigit() else 0), bits)


def signed(number: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (number + half) % (2 * half) - half


def floating(written: str) -> float:
    digits = written.replace("_", "").lower().rstrip("fd")
    return float.fromhex(digits) if digits.startswith("0x") else float(digits)
