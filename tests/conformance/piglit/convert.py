"""Turns one of piglit's OpenCL program files into a kcheck case file, with a test for each [test]."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

ELEMENTS = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
ARGUMENT = re.compile(r"(\d+)\s+(?:(buffer|image)\s+)?([a-z]+)(\d*)(?:\[(\d+)\])?\s+(.*)", re.DOTALL)
CONTROL = "control: a spoilt expectation"

Array = np.ndarray[Any, Any]
Map = dict[str, Any]
Section = list[tuple[str, str]]


class NotConvertedError(Exception):
    """The file says something that a case file cannot."""


@dataclass
class Argument:
    kind: str  # buffer, image, or empty for a scalar
    element: str
    lanes: int
    shape: list[int]
    words: list[str]
    tolerance: list[str]

    def values(self) -> Array:
        """As the kernel sees them: a vector of three takes the room of four."""
        dtype = np.dtype(ELEMENTS[self.element])
        words = [word for word in self.words if word.lower() != "repeat"]
        if words[0].lower() == "random":
            flat = np.random.default_rng(1).integers(0, 100, 64).astype(dtype)
        elif dtype.kind == "f":
            with np.errstate(over="ignore"):
                flat = np.array([real(word) for word in words]).astype(dtype)
        else:
            flat = np.array([integer(word) % 2**64 for word in words], "u8").astype(dtype)
        values = np.resize(flat, (*self.shape, self.lanes))
        return np.pad(values, [(0, 0), (0, 1)]) if self.lanes == 3 else values


def real(word: str) -> float:
    return float.fromhex(word) if "x" in word.lower() else float(word)


def integer(word: str) -> int:
    return int(word, 16 if "x" in word.lower() else 8 if re.fullmatch("[-+]?0[0-7]+", word) else 10)


def read_sections(text: str) -> list[Section]:
    """[config] first, then each [test]."""
    text = re.sub(r"\\[ \t]*\n", " ", re.sub("#.*", "", text))
    sections = re.split(r"^\s*\[(?:config|test)\]\s*$", text, flags=re.MULTILINE)[1:]
    pair = re.compile(r"^[ \t]*(\w+)[ \t]*:[ \t]*(.*?)[ \t]*$", re.MULTILINE)
    return [pair.findall(section) for section in sections]


def setting(text: str, name: str) -> str:
    found = re.search(rf"\b{name}\s+(\S+)", text)
    if not found:
        raise NotConvertedError(f"{name} is missing")
    return found[1]


def read_argument(text: str) -> Argument:
    found = ARGUMENT.fullmatch(text)
    if not found or found[3] not in ELEMENTS:
        raise NotConvertedError(f"cannot read the argument {text[:40]!r}")
    _, kind, element, lanes, length, rest = found.groups("")
    shape = [int(length or 1)]
    if kind == "image":
        if (setting(rest, "image_type"), setting(rest, "image_channel_order")) != ("2d", "RGBA"):
            raise NotConvertedError("only 2D RGBA images are converted")
        shape = [int(setting(rest, "image_height")), int(setting(rest, "image_width"))]
    values = re.split(r"\b(?:image_type|tolerance)\b", rest)[0]
    return Argument(
        kind, element, int(lanes or 1), shape, values.split(), rest.partition("tolerance")[2].split()
    )


def moved_by_ulps(values: Array, ulps: int) -> Array:
    """Stops at infinity. Sign and magnitude put floats in order as integers."""
    bits = f"u{values.itemsize}"
    sign = 1 << (8 * values.itemsize - 1)
    infinity = int(np.array(np.inf, values.dtype).view(bits))
    places = [(sign - word if word & sign else word) + ulps for word in values.view(bits).ravel().tolist()]
    words = [min(abs(place), infinity) | (sign if place < 0 else 0) for place in places]
    moved: Array = np.array(words, bits).view(values.dtype)
    return moved.reshape(values.shape)


def accepted_range(argument: Argument) -> tuple[Array, Array]:
    values = argument.values()
    amount = argument.tolerance[0] if argument.tolerance else "0"
    if values.dtype.kind == "f":
        if argument.tolerance[1:2] == ["ulp"]:
            ends = [moved_by_ulps(values, side * int(amount)) for side in (-1, 1)]
        else:
            with np.errstate(over="ignore"):
                ends = [(values.astype("f8") + side * real(amount)).astype(values.dtype) for side in (-1, 1)]
        low, high = (np.where(np.isfinite(values), end, values) for end in ends)
        anything = np.nan, np.inf
    else:
        limits = np.iinfo(values.dtype)
        anything = limits.min, limits.max
        low, high = (
            np.clip(values.astype(object) + side * integer(amount), *anything).astype(values.dtype)
            for side in (-1, 1)
        )
    if argument.lanes == 3:
        low[:, 3], high[:, 3] = anything
    return low, high


class TestConverter:
    def __init__(self, folder: Path, prefix: str, source: str, spoil: bool) -> None:
        self.folder, self.prefix, self.source, self.spoil = folder, prefix, source, spoil
        self.ranges: Map = {}

    def save(self, name: str, values: Array) -> str:
        file = f"{self.prefix}-{name}.npy"
        np.save(self.folder / file, values)
        return file

    def input(self, name: str, text: str) -> Map | None:
        if text.split()[1] == "sampler":
            return {
                "sampler": name,
                "normalized": setting(text, "normalized_coords"),
                "addressing": setting(text, "addressing_mode"),
                "filter": setting(text, "filter_mode"),
            }
        argument = read_argument(text)
        if argument.words[0].upper() == "NULL":
            # piglit passes no value and a pointer's size, which a `local` parameter takes as its bytes.
            is_local = re.search(r"local\s[^,;(){}=]*\*", self.source)
            return {"local": name, "type": "uchar", "shape": [8]} if is_local else None
        values = argument.values()
        if not argument.kind:
            return {"scalar": name, "bytes": values.tobytes().hex()}
        return {"in": name, **self.layout(argument, values), "fill": {"file": self.save(name, values)}}

    def output(self, name: str, text: str, given: str | None) -> Map:
        argument = read_argument(text)
        low, high = accepted_range(argument)
        if self.spoil:
            low.flat[0] = high.flat[0] = 7 if low.flat[0] <= 99 <= high.flat[0] else 99
        self.ranges[name] = [self.save(f"{name}-low", low), self.save(f"{name}-high", high)]
        if given is None and argument.lanes != 3:
            return {"out": name, **self.layout(argument, low)}
        # A kernel need not write the fourth lane of a vector of three, which `out` would insist on.
        start = np.full_like(low, 42) if given is None else read_argument(given).values()
        start = start.ravel().view(low.dtype).reshape(low.shape)
        return {"inout": name, **self.layout(argument, low), "fill": {"file": self.save(name, start)}}

    @staticmethod
    def layout(argument: Argument, values: Array) -> Map:
        return {"type": argument.element, "shape": list(values.shape), "image": argument.kind == "image"}

    def convert(self, config: Section, section: Section) -> Map:
        keys = dict(config + section)
        if not keys.get("kernel_name"):
            raise NotConvertedError("a test names no kernel")
        ins, outs = (
            {int(text.split()[0]): text for key, text in section if key == k} for k in ("arg_in", "arg_out")
        )
        test: Map = {"name": f"{self.prefix} {keys.get('name', '')}".strip(), "kernel": keys["kernel_name"]}
        for theirs, ours in (("global_size", "global"), ("local_size", "local"), ("global_offset", "offset")):
            sizes = keys.get(theirs, "1" if ours == "global" else "NULL")
            if sizes.upper() != "NULL":
                test[ours] = [integer(word) for word in sizes.split()[: int(keys.get("dimensions", 1))]]
        test["args"] = [
            self.output(f"arg{i}", outs[i], ins.get(i)) if i in outs else self.input(f"arg{i}", ins[i])
            for i in sorted(ins | outs)
        ]
        if self.ranges:
            test["reference"] = {"ranges": self.ranges}
        if keys.get("expect_test_fail") == "true":
            test["expect"] = {"status": "fail"}
        return test


def convert(file: Path, folder: Path) -> Path:
    """Writes folder/case.yaml. Where the file checks an output, a last test is added that must fail."""
    text, _, inline_source = file.read_text().partition("\n[program source]")
    comment = re.search(r"/\*!(.*?)!\*/", text, re.DOTALL)
    config, *sections = read_sections(comment[1] if comment else text) or [[]]
    keys = dict(config)
    if "device_regex" in keys or "platform_regex" in keys:
        raise NotConvertedError("it picks devices by a pattern")
    source = file if file.suffix == ".cl" else file.parent / keys.get("program_source_file", "")
    folder.mkdir(parents=True, exist_ok=True)
    if inline_source:
        source = folder / "source.cl"
        source.write_text(inline_source)
    if not source.is_file():
        raise NotConvertedError("it names no source")

    options = keys.get("build_options", "")
    if "-cl-std" not in options:
        options += " -cl-std=CL{}.{}".format(*str(max(12, int(keys.get("clc_version_min", 10)))))
    defaults: Map = {"source": str(source), "options": options.strip()}
    if "require_device_extensions" in keys:
        defaults["requires"] = {"extensions": keys["require_device_extensions"].split()}

    code = source.read_text()
    tests = [TestConverter(folder, str(i), code, False).convert(config, s) for i, s in enumerate(sections, 1)]
    checked = [
        s for s, test in zip(sections, tests, strict=True) if "reference" in test and "expect" not in test
    ]
    if checked:
        tests.append(
            TestConverter(folder, "control", code, True).convert(config, checked[0]) | {"name": CONTROL}
        )
    if not tests:
        tests = [{"name": "build", "launch": False}]
    if keys.get("expect_build_fail") == "true":
        defaults["expect"] = {"status": "fail", "cause": "build-error"}
    case = folder / "case.yaml"
    case.write_text(json.dumps({"defaults": defaults, "tests": tests}, indent=1, ensure_ascii=False))
    return case
