"""Bessel functions of orders 0 and 1: J, Y, I and K, the last two also scaled, and the spherical j.

The identities are those of chapter 10 of NIST's Digital Library of Mathematical Functions (DLMF).
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from accuracy._graph.primitive import LIBRARY_ERROR, Estimate, Function
from accuracy._graph.primitives.bessel_balls import balls, coefficients, y_slope
from accuracy._graph.primitives.common import as_columns, composed, from_scipy, terms
from accuracy._support.arrays import Array

_POSITIVE = (0, math.inf)
_ERROR = 4 * LIBRARY_ERROR
_HANKEL_FROM, _HANKEL_TERMS = 25, 20  # From 25 up, the 20th term of Hankel's expansion is below 2^-56.
_AS_GOOD_AS_ZERO = 2.0**-60  # Below this, a finite slope is within its bound of that at 0.
_SPHERICAL_TERMS = 10  # Below 1, the tenth term of the series is below 2^-60.


def hankel_terms(order: int) -> list[float]:
    """The a(k) of DLMF 10.17.1."""
    found = [1.0]
    for k in range(1, _HANKEL_TERMS):
        found.append(found[-1] * (4 * order**2 - (2 * k - 1) ** 2) / (8 * k))
    return found


def _oscillating(kind: str, order: int) -> Callable[[Array], Array]:
    """SciPy rounds the phase x - pi/4, and so loses all digits for large x. This takes sin and cos of x itself."""

    def float64(x: Array) -> Array:
        near, is_far = from_scipy(f"{kind}{order}")(x), np.abs(x) >= _HANKEL_FROM
        if not is_far.any():
            return near
        far = np.maximum(np.abs(x), _HANKEL_FROM)
        a = hankel_terms(order)
        even, odd = np.polyval(a[::2][::-1], -1 / far / far), np.polyval(a[1::2][::-1], -1 / far / far) / far
        sine, cosine = np.sin(far), np.cos(far)
        cosine, sine = cosine + sine, sine - cosine
        for _ in range(order + (kind == "y")):  # Each of these moves the phase back by a quarter turn.
            cosine, sine = sine, -cosine
        values = np.where(np.isinf(x), 0.0, (even * cosine - odd * sine) / np.sqrt(far) / math.sqrt(math.pi))
        values = np.where(x > 0, values, np.nan if kind == "y" else (-1) ** order * values)
        return np.where(is_far, values, near)

    return float64


def _oscillating_error(power: int) -> Callable[[Array, Array], Array]:
    """Near a zero the error is a share of the height of the waves. Near 0 that height is |x|^power."""
    return lambda x, values: (np.abs(values) + np.minimum(np.abs(x) ** power, 1 / np.sqrt(np.abs(x)))) * _ERROR


def _far_wave(name: str) -> Callable[[Array], Estimate | None]:
    def shortcut(x: Array) -> Estimate | None:
        if x.size <= 1 or not abs(x[0]) >= _HANKEL_FROM:
            return None
        from accuracy._graph.primitives.hankel import estimate_far

        return estimate_far(name, *as_columns(x))

    return shortcut


def _bessel(name: str, derivative: str, **traits: Any) -> Function:
    """A name is the kind, the order and, if the function is scaled, an e."""
    kind, order, is_scaled = name[0], int(name[1]), name.endswith("e")

    def mpmath(mp: Any, x: Any) -> Any:
        return getattr(mp, f"bessel{kind}")(order, x) * (mp.exp(x if kind == "k" else -x) if is_scaled else 1)

    def modified(x: Array) -> Array:
        values = from_scipy(name)(x)
        if name in ("i0", "i1"):  # SciPy gives NaN for the infinities.
            return np.where(np.isinf(x), x if order else np.inf, values)
        return np.where(x < 0, np.nan, values)

    return Function(
        name=name,
        float64=_oscillating(kind, order) if kind in "jy" else modified,
        error=_oscillating_error(order if kind == "j" else 0) if kind in "jy" else _ERROR,
        mpmath=mpmath,
        ball=lambda x: balls(kind, range(order, order + 1), x, is_scaled)[0],
        series=lambda x: composed(coefficients(kind, order, x[0], len(terms()), is_scaled), x),
        derivatives=(derivative,),
        shortcut=_far_wave(name) if kind in "jy" else None,
        shortcut_encloses=kind in "jy",
        is_vague_beside_zeros=kind in "jy",
        **traits,
    )


def _scaled_slope(kind: str, order: int, **traits: Any) -> Function:
    """The derivative of a scaled function. It is a sum of such functions, which cancels for large x."""
    name, rate = f"{kind}{order}e", 1 if kind == "k" else -1

    def parts(x: Any, of_order: Callable[[int], Any]) -> list[Any]:
        # With C' = -rate C(1 - n) - n C(n)/x, and the derivative of the scale.
        return [rate * of_order(order), -rate * of_order(1 - order), *([-of_order(1) / x] if order else [])]

    def estimate(x: Array) -> Estimate:
        near = parts(x, lambda each: from_scipy(f"{kind}{each}e")(x))
        # Far out the function is a series in 1/x over sqrt(x) (DLMF 10.40.1 and 10.40.2).
        series = [-(k + 0.5) * rate**k * term for k, term in enumerate(hankel_terms(order))]
        far = np.polyval(series[::-1], 1 / x) * math.sqrt(math.pi**rate / 2) / x / np.sqrt(x)
        values = np.where(x >= _HANKEL_FROM, far, sum(near))
        sizes = np.where(x >= _HANKEL_FROM, np.abs(far), sum(map(np.abs, near)))
        at_zero = -math.inf if kind == "k" else (-1, 0.5)[order]
        is_zero = (x >= 0) & (x < _AS_GOOD_AS_ZERO) & ((x == 0) | (kind == "i"))
        return np.where(x < 0, np.nan, np.where(is_zero, at_zero, values)), np.where(is_zero, 1, sizes) * _ERROR

    def series(x: Any) -> Any:
        of_function = coefficients(kind, order, x[0], len(terms()) + 1, is_scaled=True)
        return composed([of_function[k + 1] * (k + 1) for k in terms()], x)

    return Function(
        name=f"{name}_slope",
        float64=lambda x: estimate(x)[0],
        error=lambda x, _: estimate(x)[1],
        mpmath=lambda mp, x: sum(parts(x, lambda each: getattr(mp, f"bessel{kind}")(each, x))) * mp.exp(rate * x),
        ball=lambda x: coefficients(kind, order, x, 2, is_scaled=True)[1],
        series=series,
        derivatives=(f"({2 * rate} - 1/x)*{name}_slope(x) + ({rate}*x + {order})/(x*x)*{name}(x)",),
        domain=_POSITIVE,
        **traits,
    )


def _steepest_y(order: int) -> Callable[[Array, Array], Array]:
    return lambda low, _: np.where(low > 0, y_slope(order, low), np.inf)


def _spherical(order: int, derivative: str, **traits: Any) -> Function:
    """sin(x)/x, or minus its derivative. Near 0 it is (x/3)^order * 0F1(; order + 3/2; -x^2/4)."""
    lower = order + 1.5
    series_terms = [1 / math.prod((lower + each) * (each + 1) for each in range(k)) for k in range(_SPHERICAL_TERMS)]

    def closed_form(x: Any, sine: Any, cosine: Any) -> Any:
        return (sine / x - cosine) / x if order else sine / x

    def float64(x: Array) -> Array:
        near_zero = (x / 3) ** order * np.polyval(series_terms[::-1], -x * x / 4)
        return np.where(np.abs(x) < 1, near_zero, np.where(np.isinf(x), 0.0, closed_form(x, np.sin(x), np.cos(x))))

    def ball(x: Any) -> Any:
        near_zero = abs(x) < 1
        return (-x * x / 4).hypgeom_0f1(lower) * (x / 3 if order else 1) if near_zero else closed_form(x, *x.sin_cos())

    def series(x: Any) -> Any:
        if not abs(x[0]) < 1:
            return closed_form(x, *x.sin_cos())
        z = -x * x / 4
        slopes = [z[0].hypgeom_0f1(lower + k) / type(z[0])(lower).rising(k) / math.factorial(k) for k in terms()]
        return composed(slopes, z) * (x / 3 if order else 1)

    return Function(
        name=f"spherical_j{order}",
        float64=float64,
        error=lambda x, values: (np.abs(values) + order * np.minimum(np.abs(x), 1 / np.abs(x))) * _ERROR,
        mpmath=lambda mp, x: (
            (x / 3) ** order * mp.hyp0f1(lower, -mp.fmul(x, x, exact=True) / 4)
            if abs(x) < 1
            else closed_form(x, mp.sin(x), mp.cos(x))
        ),
        ball=ball,
        series=series,
        derivatives=(derivative,),
        slope=lambda *_: 1.0,
        anchor=0,
        **traits,
    )


ENTRIES = (
    _bessel("j0", "-j1(x)", image=(-1, 1), monotonic=((-3, 0), (0, 3)), slope=lambda *_: 1.0, anchor=0),
    _bessel("j1", "j0(x) - j1(x)/x", image=(-1, 1), monotonic=((-1.5, 1.5),), slope=lambda *_: 1.0, anchor=0),
    _bessel("y0", "-y1(x)", domain=_POSITIVE, monotonic=((0, 2),), slope=_steepest_y(0)),
    _bessel("y1", "inf if x == 0 else y0(x) - y1(x)/x", domain=_POSITIVE, monotonic=((0, 3),), slope=_steepest_y(1)),
    _bessel(
        "i0",
        "i1(x)",
        image=(1, math.inf),
        monotonic=((-math.inf, 0), _POSITIVE),
        slope=lambda low, high: np.cosh(high - low),
        anchor=0,
        identity="exp(abs(x))*i0e(abs(x))",
    ),
    _bessel(
        "i1", "inf if abs(x) == inf else i0(x) - i1(x)/x", anchor=0, identity="copysign(1, x)*exp(abs(x))*i1e(abs(x))"
    ),
    _bessel("k0", "-k1(x)", domain=_POSITIVE, image=_POSITIVE),
    _bessel("k1", "-inf if x == 0 else -k0(x) - k1(x)/x", domain=_POSITIVE, image=_POSITIVE),
    _bessel("i0e", "i0e_slope(x)", domain=_POSITIVE, image=(0, 1), anchor=0),
    _bessel(
        "i1e",
        "i1e_slope(x)",
        domain=_POSITIVE,
        image=(0, 1),
        monotonic=((0, 1.5), (1.6, math.inf)),
        slope=lambda low, _: np.where(low >= 0, 1.0, np.inf),
        anchor=0,
    ),
    _bessel("k0e", "k0e_slope(x)", domain=_POSITIVE, image=_POSITIVE),
    _bessel("k1e", "k1e_slope(x)", domain=_POSITIVE, image=_POSITIVE),
    *(_scaled_slope(kind, order, image=(-math.inf, 0)) for kind, order in (("i", 0), ("k", 0), ("k", 1))),
    _scaled_slope("i", 1, monotonic=((0, 2), (4, math.inf)), slope=lambda low, _: np.where(low >= 0, 4.0, np.inf)),
    _spherical(
        0,
        "-spherical_j1(x)",
        image=(-1, 1),
        monotonic=((-4, 0), (0, 4)),
        shortcut=_far_wave("spherical_j0"),
        shortcut_encloses=True,
    ),
    _spherical(1, "spherical_j0(x) - 2*spherical_j1(x)/x", image=(-1, 1), monotonic=((-2, 2),)),
)
