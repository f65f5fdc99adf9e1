"""The OpenCL C expressions that two drivers are compared on."""

from collections.abc import Iterator
from dataclasses import dataclass

WIDTHS = (4, 16, 64)
INTEGERS = ("char", "uchar", "short", "ushort", "int", "uint", "long", "ulong")
FLOATS = ("half", "float", "double")


@dataclass(frozen=True)
class Expression:
    """Of a, b and c, each an `operand`, and of `lane`, the work-item's place in its sub-group."""

    text: str
    operand: str
    result: str
    ulps: int = 0  # How far apart two right results may be.
    width: int = 0  # Of the sub-groups.
    small: bool = False  # Operands among -1, 0, 1 and 2, so that a sum is exact in any order.


def half() -> Iterator[Expression]:
    # The limits are those of cl_khr_fp16. It leaves mad and lgamma without one.
    unary = {
        0: "ceil fabs floor logb rint round trunc",
        1: "rsqrt sqrt",
        2: "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi degrees exp exp2 exp10 "
        "expm1 log log2 log10 log1p radians sin sinh sinpi tan tanh tanpi",
        4: "erf erfc tgamma",
    }
    binary = {
        0: "copysign fdim fmax fmin fmod maxmag minmag nextafter remainder",
        2: "atan2 atan2pi hypot",
        4: "pow powr",
    }
    for type_name in ("half", "half4"):
        for arguments, table in (("a", unary), ("a, b", binary)):
            for ulps, names in table.items():
                for name in names.split():
                    yield Expression(f"{name}({arguments})", type_name, type_name, ulps)
        for text in ("a + b", "a - b", "a * b", "fma(a, b, c)", "sign(a)", "bitselect(a, b, c)"):
            yield Expression(text, type_name, type_name)
        yield Expression("a / b", type_name, type_name, 1)
    for name in ("isfinite", "isinf", "isnan", "isnormal", "signbit"):
        yield Expression(f"{name}(a)", "half", "int")
        yield Expression(f"{name}(a)", "half4", "short4")
    for mode in ("", "_rte", "_rtz", "_rtp", "_rtn"):
        for other in (*INTEGERS, "float", "double"):
            yield Expression(f"convert_half{mode}(a)", other, "half")
        for other in INTEGERS:
            yield Expression(f"convert_{other}_sat{mode}(a)", "half", other)


def sub_groups() -> Iterator[Expression]:
    extents = ("reduce", "scan_inclusive", "scan_exclusive")
    for width in WIDTHS:
        for type_name in ("char", "ushort", "int", "ulong", *FLOATS):
            moves = [
                "sub_group_broadcast(a, 3)",
                f"sub_group_shuffle(a, (lane * 3 + 1) % {width})",
                "sub_group_shuffle_xor(a, 3)",
                "lane % 4 != 0 ? sub_group_broadcast_first(a) : b",
                "sub_group_rotate(a, 3)",
                "sub_group_clustered_rotate(a, 1, 4)",
                "intel_sub_group_shuffle_down(a, b, 3)",
                "intel_sub_group_shuffle_up(a, b, 3)",
            ]
            sums = [f"sub_group_{extent}_{how}(a)" for extent in extents for how in ("add", "min", "max")]
            sums += [f"lane % 3 != 0 ? sub_group_non_uniform_{extent}_add(a) : b" for extent in extents]
            sums += ["sub_group_clustered_reduce_mul(a, 4)"]
            for text in moves + sums:
                yield Expression(text, type_name, type_name, width=width, small=text in sums)
        for text in (
            "sub_group_any(a == 2) != 0",
            "sub_group_all(a != 2) != 0",
            "a ? sub_group_elect() != 0 : 2",
            "sub_group_non_uniform_reduce_xor(a)",
            "sub_group_ballot(a).y",
            "sub_group_ballot_bit_count(sub_group_ballot(a))",
            "sub_group_ballot_exclusive_scan(sub_group_ballot(a))",
            "sub_group_ballot_find_msb(sub_group_ballot(a || lane == 0))",
            "work_group_scan_inclusive_add(a)",
            "work_group_broadcast(a, 5)",
        ):
            yield Expression(text, "int", "int", width=width, small=True)


def integers() -> Iterator[Expression]:
    for signs in ("ss_int", "su_int", "us_int", "uu_uint"):
        result = signs[3:]
        yield Expression(f"dot_4x8packed_{signs}(a, b)", "uint", result)
        yield Expression(f"dot_acc_sat_4x8packed_{signs}(a, b, as_{result}(c | 0x7fff0000))", "uint", result)
    yield Expression("dot(a, as_uchar4(b))", "char4", "int")
    for type_name in INTEGERS:
        field = "(uint)b % 5, (uint)c % 5"
        yield Expression("bit_reverse(a)", type_name, type_name)
        yield Expression(f"bitfield_insert(a, b, {field})", type_name, type_name)
        yield Expression(f"bitfield_extract_signed(a, {field})", type_name, type_name)
        yield Expression(f"bitfield_extract_unsigned(a, {field})", type_name, type_name)


GROUPS = {"half": half, "sub-groups": sub_groups, "integers": integers}
