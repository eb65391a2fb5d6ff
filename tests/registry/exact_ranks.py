"""Run under mpiexec. Every rank makes the same cases, takes an uneven slice, and checks against fractions."""
import ctypes
import math
import os
import random
import struct
import sys
from fractions import Fraction

import numpy as np

lib = ctypes.CDLL(os.path.join(os.environ["MPIMGR_BUILD"], "capi", "libmpimgr.so"))
lib.mpimgr_last_error.restype = ctypes.c_char_p
IDS = {np.float32: 10, np.float64: 11, np.complex64: 12, np.complex128: 13}
COMPLEX = {np.float32: np.complex64, np.float64: np.complex128}
INF, NAN = math.inf, math.nan


def call(name, *arguments):
    words = [ctypes.c_void_p(word.ctypes.data) if isinstance(word, np.ndarray) else word for word in arguments]
    assert getattr(lib, "mpimgr_" + name)(*words) == 0, lib.mpimgr_last_error()


def nearest(exact, real):
    """Rounds a Fraction once: round() on a Fraction goes to even."""
    info = np.finfo(real)
    if exact == 0:
        return 0.0
    size = abs(exact)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    ulp = Fraction(2) ** (max(exponent, info.minexp) - info.nmant)
    size = round(size / ulp) * ulp
    return (INF if size >= 2 ** info.maxexp else float(size)) * (1 if exact > 0 else -1)


def expected(x, y, real):
    """The sum of x[i] y[i]."""
    pairs = list(zip(x.tolist(), y.tolist()))
    special = [a * b for a, b in pairs if not (math.isfinite(a) and math.isfinite(b))]
    if special:
        return sum(special)
    # Over one common denominator, as adding Fractions one by one spends its time on gcds.
    scale = 2 * 1074
    ratios = ((a.as_integer_ratio(), b.as_integer_ratio()) for a, b in pairs)
    total = sum(p * r << (scale + 2 - q.bit_length() - s.bit_length()) for (p, q), (r, s) in ratios)
    return nearest(Fraction(total, 2 ** scale), real)


def require_same_bits(got, wanted, label):
    for a, b in zip(got.tolist(), wanted, strict=True):
        same = math.isnan(a) and math.isnan(b) or struct.pack("d", a) == struct.pack("d", b)
        assert same, f"{label}: {a.hex()} is not {float(b).hex()}"


def mine(values, seed):
    rng = random.Random(seed)
    cuts = [0, *sorted(rng.choice([0, rng.randint(0, len(values))]) for _ in range(SIZE - 1)), len(values)]
    return np.ascontiguousarray(values[cuts[RANK]:cuts[RANK + 1]])


def any_bits(rng, real, count):
    values = np.frombuffer(rng.bytes(count * np.dtype(real).itemsize), real).copy()
    values[~np.isfinite(values)] = 0
    return values


def cases(real):
    info, rng = np.finfo(real), np.random.default_rng(5)
    big, tiny, eps = float(info.max), float(info.smallest_subnormal), float(info.eps)
    top = 2.0 ** (info.maxexp - 1) * eps / 2  # Half an ulp of the largest number.
    short = [[], [0.0, -0.0], [1e16, 1, -1e16], [big, big, -big], [big, big], [-big, -big], [big, top],
             [big, top, -tiny], [tiny, tiny, tiny], [float(info.tiny), -tiny], [big, tiny, -big],
             [1, eps / 2], [1 + eps, eps / 2], [1, eps / 2, tiny], [-1, -eps / 2, -tiny], [1, -eps / 4, -tiny],
             [2 - eps, eps / 2], [INF, 1], [1, -INF, big], [INF, -INF], [NAN, 1], [INF, INF, NAN], [0, INF]]
    for values in short:
        yield np.array(values, real)
        # Long enough for the bins, on some rank.
        noise = rng.standard_normal(4000).astype(real)
        yield rng.permutation(np.concatenate([np.array(values, real), noise, -noise, np.zeros(50, real)]))
    for count in [1, 2, 3, 5, 40] * 8 + [9001]:
        yield (rng.standard_normal(count) * 2.0 ** rng.integers(-40, 40, count)).astype(real)
        yield (rng.integers(-99, 99, count) * tiny).astype(real)
        wide = any_bits(rng, real, count)
        yield wide
        yield rng.permutation(np.concatenate([wide, -wide, any_bits(rng, real, 2)]))
    yield np.full(30001, -(2 - eps), real)  # Fills a bin many times over.


def check_sums_and_dots(real):
    rng = np.random.default_rng(6)
    for seed, x in enumerate(cases(real)):
        y = rng.permutation(x) if seed % 3 else (rng.uniform(-1, 1, len(x)) / 2).astype(real)
        label, one = f"{real.__name__} case {seed}", np.ones(len(x))
        got = np.empty(2, real)
        left, right = mine(x, seed), mine(y, seed)
        count = ctypes.c_int64(len(left))
        call("exact_sum", WORLD, left, count, IDS[real], got)
        call("exact_dot", WORLD, left, right, count, IDS[real], got[1:])
        if RANK == seed % SIZE:
            require_same_bits(got, [expected(x, one, real), expected(x, y, real)], label)

        kind, got = COMPLEX[real], np.empty(4, real)
        x, y = x[:len(x) // 2 * 2], y[:len(x) // 2 * 2]
        left, right = mine(x.view(kind), seed), mine(y.view(kind), seed)
        count = ctypes.c_int64(len(left))
        call("exact_sum", WORLD, left, count, IDS[kind], got)
        call("exact_dot", WORLD, left, right, count, IDS[kind], got[2:])
        if RANK == seed % SIZE:
            imaginary = expected(np.concatenate([x[::2], -x[1::2]]), np.concatenate([y[1::2], y[::2]]), real)
            require_same_bits(got, [expected(x[::2], one, real), expected(x[1::2], one, real),
                                    expected(x, y, real), imaginary], "complex " + label)


def check_allreduce(real):
    rng = np.random.default_rng(7)
    short = [np.resize(np.append(x, np.zeros(SIZE, real)), SIZE) for x in cases(real) if len(x) <= 5]
    tables = [np.array(short * 2).T, any_bits(rng, real, 1000 * SIZE).reshape(SIZE, -1), np.zeros((SIZE, 4), real),
              np.zeros((SIZE, 0), real), np.full((SIZE, 2), INF, real), rng.standard_normal((SIZE, 4000)).astype(real)]
    for number, table in enumerate(tables):
        wanted = [expected(column, np.ones(SIZE), real) for column in table.T]
        send = table[RANK].copy()
        got = np.empty_like(send)
        call("exact_allreduce", WORLD, send, got, ctypes.c_int64(len(send)), IDS[real])
        require_same_bits(got, wanted, f"{real.__name__} table {number}")
        call("exact_allreduce", WORLD, send, send, ctypes.c_int64(len(send) // 2), IDS[COMPLEX[real]])
        require_same_bits(send, wanted, f"complex {real.__name__} table {number}, in place")


def check_threads_and_blocks():
    """More than one block on each of several threads, and more products than a bin holds."""
    value, count = 2 - 2.0 ** -52, 5_000_001
    x, got = np.full(count if RANK == 0 else 0, value), np.empty(2)
    call("exact_sum", WORLD, x, ctypes.c_int64(len(x)), IDS[np.float64], got)
    call("exact_dot", WORLD, x, x, ctypes.c_int64(len(x)), IDS[np.float64], got[1:])
    require_same_bits(got, [float(Fraction(value) ** power * count) for power in (1, 2)], "long")


WORLD, number = ctypes.c_void_p(), ctypes.c_int32()
call("init", None)
call("comm_world", ctypes.byref(WORLD))
call("comm_rank", WORLD, ctypes.byref(number))
RANK = number.value
call("comm_size", WORLD, ctypes.byref(number))
SIZE = number.value
for name in sys.argv[1:]:
    check_sums_and_dots(getattr(np, name))
    check_allreduce(getattr(np, name))
check_threads_and_blocks()
call("comm_free", ctypes.byref(WORLD))
call("finalize")
print("checked")
