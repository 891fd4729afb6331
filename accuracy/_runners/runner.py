"""What every runner has in common."""

from collections.abc import Callable, Collection, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from accuracy._formats import Format, format_of_dtype
from accuracy._graph.nodes import Graph
from accuracy._options import KernelOptions, chosen_in
from accuracy._runners.elements import fills_elements, patterns_in, patterns_of
from accuracy._runners.identity import Identity, label_of
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError, KernelError
from accuracy._support.text import counted
from accuracy.emulation import Model

KernelName = str | Callable[..., Any] | Model
WHOLE = slice(None)
_LEADING_BITS = 16
OWNS_PROCESS = ContextVar("owns_process", default=False)
"""Whether a runner may change the settings of its whole process."""


@dataclass
class Kernel(KernelOptions):
    """A kernel as the user asked for it, with the options that say how it is run."""

    what: KernelName
    formats: tuple[Format, ...]
    """There is one for each operand, or one that stands for all."""
    out_format: Format
    folder: Path = field(default_factory=Path.cwd)
    """Relative paths start here."""

    @property
    def format(self) -> Format:
        """The format of the first operand."""
        return self.formats[0]

    @property
    def format_name(self) -> str:
        """The formats as a run names them: "fp32,bf16", or just "fp16" where all are alike."""
        return self.format.name if len(set(self.formats)) == 1 else ",".join(map(str, self.formats))

    def formats_for(self, arity: int) -> tuple[Format, ...]:
        """One format for each of so many operands."""
        if len(self.formats) not in (1, arity):
            raise InputError(
                f"--format names {len(self.formats)} formats for {counted(arity, 'operand')}. "
                "Give one for each operand, or one for all."
            )
        return self.formats * (arity // len(self.formats))

    @property
    def names_device(self) -> bool:
        """Whether --device is given as anything but plain cpu."""
        return self.device not in (None, "cpu")

    @property
    def label(self) -> str:
        if isinstance(self.what, str):
            return self.what
        return label_of(self.what.function if isinstance(self.what, Model) else self.what)


class Outputs(NamedTuple):
    bits: Array
    missing: Array | None = None
    """True where the kernel gives no result."""


class Runner:
    """A way to run kernels. A subclass declares what it can do, so that no other code needs to test its name."""

    name: ClassVar[str] = ""
    """The word for it after --runner."""
    rank: ClassVar[int] = 100
    """Runners are listed, and may claim a kernel, from the lowest rank up."""
    options: Collection[str] = ()
    """The names of the options that it takes, among those that are declared with a `refusal`."""
    starts_program = False
    """Whether each call starts a program. Calls are then slow, never run side by side, and need no warming up."""
    uses_torch_devices: ClassVar[bool] = False
    """Whether --device names one of torch's devices, which is then chosen before the user's code is loaded."""
    variables_on_cpu: ClassVar[tuple[tuple[str, str], ...]] = ()
    """The environment variables, with their values, of a worker that runs it on the CPU."""

    source = "host"
    """How a run is labelled: model, host, device or dump. It is for people to read, and decides nothing."""
    is_foreign = True
    """Whether a call runs code that is not ours, which may hang or depend on the floating-point mode."""
    is_self_contained = False
    """Whether the digest holds all of the kernel's code, so that no library and no machine changes its outputs."""
    is_asynchronous = False
    """Whether a call mostly waits for a device, which leaves the time to score the call before it."""
    call_size = 1 << 18
    """The inputs in one call. Larger calls leave the cache, and in smaller ones Python takes most of the time."""
    ref: str | None = None
    """The reference that a model declares."""
    identity = Identity()
    arity: int | None = None
    target: str | None = None
    default_target: str | None = None
    graph: Graph | None = None
    notes: Sequence[str] = ()
    """What the user must know about how the outputs came about, in sentences."""
    is_predicate = False
    """Whether the kernel may return booleans, which then count as 1 and 0."""
    _usual_dtype: np.dtype[Any] | None = None
    """That of an earlier result which needed no conversion. Checking it again would be felt in a large sweep."""

    @classmethod
    def claims(cls, name: str) -> bool:
        """Whether it runs the kernel of this name when no runner is asked for."""
        return False

    def __init__(self, kernel: Kernel) -> None:
        for option, value in chosen_in(kernel).items():
            if value and option.refusal and option.name not in self.options:
                raise InputError(option.refusal.format(kernel=kernel.label))
        self.kernel = kernel
        self.environment: dict[str, str] = {}
        self.files: list[Path] = []
        """Programs and libraries whose content decides the results."""

    def prepare(self, input_count: int) -> None:
        """Does the slow work that must not count against a call's timeout."""

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        """Returns the output bits for `operand[view]` of each operand, and leaves the operands unchanged.

        Where it can, the runner copies a whole operand and gives the kernel that view of the copy.
        """
        raise NotImplementedError

    def run_on_spare(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        """The same for operands that may be changed, which can save the copy."""
        return self.run(operands, view)

    def with_formats(self, operands: Sequence[Array]) -> list[tuple[Array, Format]]:
        return list(zip(operands, self.kernel.formats_for(len(operands)), strict=True))

    def checked_bits(self, result: Array, length: int) -> Array:
        wanted = self.kernel.out_format
        if result.dtype is self._usual_dtype and result.shape == (length,):
            return np.ascontiguousarray(result).view(wanted.storage.bits_dtype)
        self.check_shape(result.shape, length)
        if result.dtype == np.bool_ and self.is_predicate:
            false, true = wanted.encode([0.0, 1.0])
            return np.asarray(np.where(result, true, false))
        if result.dtype.name != wanted.dtype_name or not result.dtype.isnative:
            if self.has_dtype(wanted) or result.dtype.kind not in ("iu" if wanted.is_integer else "f"):
                raise self.wrong_dtype(result.dtype.name)
            return patterns_of(result, wanted, f"the result of {self.kernel.label}")
        if fills_elements(wanted):
            self._usual_dtype = result.dtype
        return patterns_in(np.ascontiguousarray(result).view(wanted.bits_dtype), wanted, self.kernel.label)

    def has_dtype(self, format: Format) -> bool:
        """Whether its library has arrays of the format. If not, a kernel may return the values in a wider dtype."""
        return format.storage.package == "ml_dtypes"

    def check_operand_dtypes(self) -> None:
        for format in self.kernel.formats:
            if not self.has_dtype(format):
                raise InputError(f"{self.name} has no dtype for {format}. Add --via fp32 to widen the operands.")

    def check_shape(self, shape: Sequence[int], length: int) -> None:
        if tuple(shape) != (length,):
            raise InputError(
                f"{self.kernel.label} returned shape {tuple(shape)} for {length} inputs. "
                "A kernel must return a one-dimensional array of the same length as its input."
            )

    def wrong_dtype(self, name: str) -> InputError:
        format, other = self.kernel.out_format, format_of_dtype(name)
        wanted = format.dtype_name if self.has_dtype(format) else "int8" if format.is_integer else "float32"
        fix = f", or pass --out-format {other} to measure it as it is" if other else ""
        return InputError(f"{self.kernel.label} returned dtype {name}, not {wanted}. Cast its result to {wanted}{fix}.")

    def check_transfer(self, format: Format, there_and_back: Callable[[Array, Format], Array]) -> None:
        """Checks that copying to the device and back keeps the bits of elements, those of NaNs included."""
        sent = format.storage.to_elements(_telling_patterns(format))
        returned = there_and_back(sent.copy(), format)
        if (changed := np.flatnonzero(returned != sent)).size:
            raise KernelError(
                f"copying to {self.kernel.device} and back changes {changed.size} {format} bit patterns, such as "
                f"{format.hex(sent[changed[0]])} to {format.hex(returned[changed[0]])}, so nothing can be measured."
            )


def _telling_patterns(format: Format) -> Array:
    """All patterns of a narrow format. Of a wide one, every sign and exponent with a few fractions each."""
    low_bits = max(format.width - _LEADING_BITS, 0)
    leading = np.arange(1 << format.width - low_bits, dtype=np.uint64) << np.uint64(low_bits)
    endings = (0, 1, (1 << low_bits) - 1) if low_bits else (0,)
    return np.concatenate([leading | np.uint64(ending) for ending in endings]).astype(format.bits_dtype)
