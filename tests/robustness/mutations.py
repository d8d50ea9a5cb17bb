"""Ways to spoil a value, a document or a file."""

import json
import re

ODD_TEXTS = (
    *("", " ", "-", ".", "*", "a.b", "a/b", "a,b", "a|b", "a=b", '"', "{", "[]", "{}", "(", "\\", "null", "true"),
    *("0", "-0", "-1", "1", "0.5", "1.5", "0.0001", "1e-999", "1e999", "1e99999999", "1e18", "1_0", "0x10", "+1"),
    *("nan", "inf", "-inf", "2147483648", "4294967296", "9007199254740992", "9223372036854775807", "9" * 5000),
    *("-9223372036854775808", "18446744073709551616", "8Pi", "8Ei", "1e3Gi", "1n", "126w", "99999999999d", "50%"),
    *("\u0663", "\u00b2", "\uff11\uff12", "1\u0663", "\u0131", "\x00", "a\x00b", "a\nb", "\x1b[2J", "\U0001f600"),
    *("0000-00-00T00:00:00Z", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:60-23:59", "2024-02-30T25:00:00"),
    *("2024-03-15T00:00:00+\u0660\u0661:00", "\u0661/\u0662/2024", "99999-99:99:99", "1-\u0661:00:00"),
    *("[" * 3000, '{"a": ' * 3000, '{"a": {"b": []}}', '[{"name": []}]', "[1]", '{"1": null}', "x" * 5000),
)
# Most odd texts are refused at once. These are at the edge of what is allowed, and so get further.
EDGES = (
    "0",
    "1",
    "2",
    "0.001",
    "0.999",
    "1024",
    "1e4",
    "2147483647",
    "-2147483647",
    "9e12",
    "8Pi",
    "1ms",
    "6570w",
    "null",
)
ODD_SHAPES = (None, True, 7, 1e308, -1, [], {}, [None], [[]], [{}], ["a"], {"a": None}, {"a": {}}, {"a": []}, {"": "1"})
MISSING = object()
_TOKEN = re.compile(r"[^\W_]+|\s+|.", re.DOTALL)


def odd_text(dice):
    return dice.choice(dice.choice([ODD_TEXTS, EDGES]))


def places(value, keys=()):
    """The keys that lead to each part of a document."""
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inside:
        yield (*keys, key)
        yield from places(each, (*keys, key))


def with_part(document, keys, part):
    if not keys:
        return part
    copy = document.copy()
    copy[keys[0]] = with_part(document[keys[0]], keys[1:], part)
    if copy[keys[0]] is MISSING:
        del copy[keys[0]]
    return copy


def spoilt_document(document, dice):
    """As JSON, with one part replaced or left out."""
    part = dice.choice(dice.choice([ODD_TEXTS, EDGES, (*ODD_SHAPES, MISSING)]))
    return json.dumps(with_part(document, dice.choice(list(places(document))), part), indent=1)


def spoilt_text(text, dice):
    """With a word replaced, lengthened, dropped or doubled, or cut off there."""
    tokens = _TOKEN.findall(text)
    at, odd = dice.randrange(len(tokens)), odd_text(dice)
    before, token, after = "".join(tokens[:at]), tokens[at], "".join(tokens[at + 1 :])
    return before + dice.choice([odd + after] * 4 + [token + odd + after, after, token * 2 + after, ""])


def spoilt_cell(text, dice, marks=",|\n"):
    """With one whole cell replaced."""
    start, end = dice.choice([found.span() for found in re.finditer(f"[^{marks}]+", text)])
    return text[:start] + odd_text(dice) + text[end:]
