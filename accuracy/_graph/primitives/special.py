"""The gamma function and its kin. SciPy's float64 errors enter the bounds below with a wide margin."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from accuracy._formats.exact import TINY
from accuracy._graph.primitive import LIBRARY_ERROR, Estimate, Function, Primitive, certain, within
from accuracy._graph.primitives.common import as_columns, by_ends, composed, from_scipy
from accuracy._support.arrays import Array
from accuracy._support.multiprecision import arb_precision

_POSITIVE = (0, math.inf)
_ALL_INTEGERS = -(2.0**23)  # Every fp32 value below this is an integer, and so a pole.
_DENSE_POLES = -7.9  # From here down, the reflected argument is large enough for Stirling's series.
_TRIGAMMA_POLES = -0.25  # From here down SciPy is slow for trigamma. Nearer to 0 it is all but 1/x^2, with its ties.
_VANISHING_GAMMA = -60  # Below this, |gamma(x)| < 2^-250 even beside a pole, for an x of 24 bits.


def _is_negative_pole(x: Array) -> Array:
    return np.asarray((x < 0) & (x == np.floor(x)))


def _between_poles(bound: Callable[[Array], Array]) -> Callable[[Array, Array], Array]:
    """For a bound on the slope that is convex between two poles, and so largest at an end."""

    def slope(low: Array, high: Array) -> Array:
        is_clear = (low > 0) | (np.ceil(low) > np.floor(high))
        return np.where(is_clear, np.maximum(bound(low), bound(high)), np.inf)

    return slope


def _near_poles(x: Array) -> Array:
    """At least |digamma(x)|: the terms of the two nearest poles, and a logarithm."""
    distance = np.where(x > 0, x, np.abs(x - np.rint(x)))
    return np.asarray(2 / distance + np.log1p(np.abs(x)) + 4)


def _estimate_digamma(x: Array) -> Estimate:
    # digamma(x) = digamma(1 - x) - pi / tan(pi x). Reducing before multiplying by pi is exact.
    negative = x < 0
    right = from_scipy("digamma")(np.where(negative, 1 - x, x))
    cotangent = np.where(negative, np.pi / np.tan(np.pi * (x - np.rint(x))), 0.0)
    values = np.where(_is_negative_pole(x), np.nan, right - cotangent)
    # Near the zeros the two terms cancel, so the bound is absolute.
    return values, np.where(np.isfinite(values), (np.abs(right) + np.abs(cotangent) + 1) * LIBRARY_ERROR, 0.0)


def _reflected(name: str, x: Array, highest: float = _DENSE_POLES) -> Estimate | None:
    """By the compiled loop of that name, if all of x lie among the poles up to `highest`."""
    if not (x.size > 1 and x.max() <= highest and x.min() > _ALL_INTEGERS):
        return None
    from accuracy._graph.primitives import reflection

    found: Estimate = getattr(reflection, name)(*as_columns(x))
    return found


def _of_lgamma(order: int, x: Any) -> Any:
    """The series of lgamma's derivative of an order. Each is monotonic for x > 0, and lgamma itself from 1.5 up."""
    from flint import arb_series, ctx

    count = ctx.cap

    def at(point: Any) -> list[Any]:
        with arb_precision(ctx.prec, count + order):
            series = arb_series([point, 1]).lgamma()
        return [series[k + order] * math.perm(k + order, order) for k in range(count)]

    if not (x[0] > 0 and x[0].is_finite()):
        raise ValueError
    return composed(by_ends(at, x[0]), x)


def _digamma_series(x: Any) -> Any:
    from flint import arb

    if x[0] > 1:
        return _of_lgamma(1, x)
    if x[0] > -0.5:
        return _of_lgamma(1, x + 1) - 1 / x
    return _of_lgamma(1, 1 - x) - x.cot_pi() * arb.pi()


def _estimate_lgamma(x: Array) -> Estimate:
    # lgamma(x) = -lgamma(1 - x) - log(|sin(pi x)| / pi).
    negative = x < 0
    right = from_scipy("gammaln")(np.where(negative, 1 - x, x))
    sine = np.where(negative, np.log(np.abs(np.sin(np.pi * (x - np.rint(x)))) / np.pi), 0.0)
    values = np.where(_is_negative_pole(x), np.inf, np.where(negative, -right - sine, right))
    is_exact = (x == 1) | (x == 2) | np.isinf(values)
    return values, np.where(is_exact, 0.0, (np.abs(right) + np.abs(sine) + 1) * LIBRARY_ERROR)


def _lgamma_ball(x: Any) -> Any:
    return x.lgamma() if x > 0 else (x.pi() / abs(x.sin_pi())).log() - (1 - x).lgamma()


def _lgamma_series(x: Any) -> Any:
    from flint import arb

    if x[0] > 1:
        return _of_lgamma(0, x) if x[0] > 2 else x.lgamma()
    if x[0] > -0.5:
        return (x + 1).lgamma() - (x if x[0] > 0 else -x).log()
    sine = x.sin_pi()
    return (arb.pi() / (sine if sine[0] > 0 else -sine)).log() - (
        _of_lgamma(0, 1 - x) if x[0] < -1 else (1 - x).lgamma()
    )


def _gamma_series(x: Any) -> Any:
    if x[0] > 2:
        return _of_lgamma(0, x).exp()
    return (x + 1).gamma() / x if x[0] > -0.5 else 1 / x.rgamma()


def _gamma(x: Array) -> Array:
    return np.where(_is_negative_pole(x), np.nan, from_scipy("gamma")(x))


def _gamma_error(x: Array) -> Array:
    """Relative. SciPy takes a power of x, whose error grows with x."""
    return np.asarray((4 + np.abs(x)) * LIBRARY_ERROR)


def _gamma_shortcut(x: Array) -> Estimate:
    vanishing = x < _VANISHING_GAMMA
    if x.size > 1 and vanishing.all():
        from accuracy._graph.primitives.reflection import vanishing_gamma

        return certain(vanishing_gamma(*as_columns(x)))
    values = from_scipy("gamma")(np.where(vanishing, 1.0, x))
    values = np.where(vanishing, np.where(np.floor(x / 2) == np.floor(x) / 2, TINY, -TINY), values)
    values, bounds = within(np.where(_is_negative_pole(x), np.nan, values), np.where(vanishing, 0.0, _gamma_error(x)))
    return values, np.where(np.isinf(values), 0.0, bounds)


def _hurwitz(power: int, derivatives: tuple[str] | None) -> Function:
    """The sum of (x + k)^-power over all k from 0, which makes up the derivatives of digamma."""

    def ball(x: Any) -> Any:
        def at(point: Any) -> list[Any]:
            return [type(x)(power).zeta(point)]

        return (by_ends(at, x) if x > 0 else at(x))[0]

    return Function(
        name=f"hurwitz{power}",
        float64=lambda x: np.where(x >= 0, from_scipy("zeta")(power, np.abs(x)), np.nan),
        error=2 * LIBRARY_ERROR,
        mpmath=lambda mp, x: mp.psi(power - 1, x) * (-1) ** power / math.factorial(power - 1),
        ball=ball,
        series=lambda x: _of_lgamma(power, x) / ((-1) ** power * math.factorial(power - 1)),
        derivatives=derivatives,
        domain=_POSITIVE,
        image=_POSITIVE,
    )


ENTRIES = (
    Function(
        name="gamma",
        float64=_gamma,
        error=lambda x, values: np.abs(values) * _gamma_error(x),
        mpmath=lambda mp, x: mp.gamma(x),
        ball=lambda x: x.gamma(),
        series=_gamma_series,
        derivatives=("gamma(x)*digamma(x)",),
        shortcut=_gamma_shortcut,
        has_poles=True,
        monotonic=((2, math.inf),),
        slope=_between_poles(lambda x: np.abs(_gamma(x)) * _near_poles(x) * 2),
    ),
    Function(
        name="lgamma",
        float64=lambda x: _estimate_lgamma(x)[0],
        error=lambda x, _: _estimate_lgamma(x)[1],
        mpmath=lambda mp, x: mp.re(mp.loggamma(x)),
        ball=_lgamma_ball,
        series=_lgamma_series,
        derivatives=("digamma(x)",),
        shortcut=lambda x: _reflected("lgamma", x) or _estimate_lgamma(x),
        shortcut_encloses=True,
        has_poles=True,
        monotonic=((2, math.inf),),
        slope=_between_poles(_near_poles),
    ),
    Function(
        name="digamma",
        float64=lambda x: _estimate_digamma(x)[0],
        error=lambda x, _: _estimate_digamma(x)[1],
        mpmath=lambda mp, x: mp.digamma(x) if x > 0 else mp.digamma(1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x),
        ball=lambda x: x.digamma(),
        series=_digamma_series,
        derivatives=("trigamma(x)",),
        shortcut=lambda x: _reflected("digamma", x) or _estimate_digamma(x),
        shortcut_encloses=True,
        has_poles=True,
        monotonic=((TINY, math.inf),),
        slope=_between_poles(lambda x: _near_poles(x) ** 2),
    ),
    _hurwitz(2, ("-2*hurwitz3(x)",)),
    _hurwitz(3, ("-3*hurwitz4(x)",)),
    _hurwitz(4, None),
    Primitive(
        name="trigamma",
        mpmath=lambda mp, x: mp.psi(1, x) if x > 0 else (mp.pi / mp.sinpi(x)) ** 2 - mp.psi(1, 1 - x),
        exact="where(x > 0, hurwitz2(x), (pi/sin(pi*(x - rint(x))))**2 - hurwitz2(1 - x))",
        shortcut=lambda x: _reflected("trigamma", x, _TRIGAMMA_POLES),
    ),
)
