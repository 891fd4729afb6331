"""C functions of scalars or arrays, in a source file or a shared library."""

import dataclasses
import platform
import re
from collections.abc import Sequence

import numpy as np

from accuracy._references.names import released_inference
from accuracy._runners.c.binding import Role, bind, operands_among
from accuracy._runners.c.calling import ArrayCall, call_with_scalars
from accuracy._runners.c.finding import find_in_library, find_in_source
from accuracy._runners.c.signature import BFLOAT16, DOUBLE, FLOAT, FLOAT16, Signature, of_scalars, parse_signature
from accuracy._runners.c.thread_rounding import notes_on, thread_mode_of, thread_rounding
from accuracy._runners.c.trial import doubt_about
from accuracy._runners.elements import patterns_in
from accuracy._runners.identity import identify_symbol
from accuracy._runners.runner import WHOLE, Kernel, Outputs, Runner
from accuracy._support.arrays import Array
from accuracy._support.errors import InputError
from accuracy._support.loading import split_name
from accuracy._support.operands import MAX_OPERANDS

_CLAIMED = re.compile(r"\.(c|so(\.\d+)*|dylib)$")
_SOURCE_SUFFIXES = (".c", ".h")
_SCALAR_TYPES = {type.dtype_name: type for type in (FLOAT, DOUBLE, FLOAT16, BFLOAT16)}


class CRunner(Runner):
    name = "c"
    rank = 4
    call_size = 1 << 17  # The manual promises this, so a function may have buffers of that size.

    @classmethod
    def claims(cls, name: str) -> bool:
        return bool(_CLAIMED.search(split_name(name)[0]))

    def __init__(self, kernel: Kernel) -> None:
        place, self.symbol = split_name(kernel.label)
        is_source = place.endswith(_SOURCE_SUFFIXES)
        self.options = ("signature", "thread_rounding", *(("include", "cflags") if is_source else ()))
        super().__init__(kernel)
        if kernel.names_device:
            raise InputError("a C function runs on the host, and takes no --device.")
        if not self.symbol:
            raise InputError(f"name the function too, as in {place}:logf.")
        stated = None if kernel.signature is None else parse_signature(kernel.signature)
        found = (find_in_source if is_source else find_in_library)(kernel, place, self.symbol)
        if stated and found.signature and not stated.restates(found.signature):
            raise InputError(f"--signature does not match the function, which is {found.signature.text(self.symbol)}.")
        self.address, self.files, self.mode = found.address, found.files, thread_mode_of(kernel)
        self.notes = [*found.notes, *notes_on(kernel, self.mode)]
        self.environment |= {"libc": " ".join(platform.libc_ver()), **found.environment}
        released = released_inference(place, self.symbol)
        self.identity = dataclasses.replace(identify_symbol(place, self.symbol), released_ref=released)

        known = stated or found.signature
        self.needs_trial = known is None
        self.signature = known or self._signature_of_format()
        self.arguments = bind(self.signature, self.symbol, kernel)
        if known:
            self.arity = len(operands_among(self.arguments))
        for length in (each.parameter for each in self.arguments if each.role == Role.LENGTH):
            self.call_size = min(self.call_size, (np.iinfo(length.type.dtype_name or "").max + 1) // 2)

    def _signature_of_format(self) -> Signature:
        """With nothing stated, the format names the type of the operands and of the result."""
        kernel = self.kernel
        dtypes = {format.dtype_name for format in (*kernel.formats, kernel.out_format)}
        if kernel.params:
            raise self._needs_signature("--param needs the names of its parameters (or did you mean --ref-param?)")
        if len(dtypes) > 1 or kernel.format.dtype_name not in _SCALAR_TYPES:
            raise self._needs_signature("the formats are not those of one C type")
        return of_scalars(_SCALAR_TYPES[kernel.format.dtype_name], len(kernel.formats))

    def _needs_signature(self, reason: str) -> InputError:
        return InputError(
            f"a library does not record the signature of {self.symbol}, and {reason}. "
            f'State it, as in --signature "double {self.symbol}(double x)", and give the format of that type. '
            "For a narrower format and a function of float, add --via fp32."
        )

    def prepare(self, input_count: int) -> None:
        if not self.signature.takes_arrays:
            for count in [self.arity] if self.arity else (1, MAX_OPERANDS):
                formats = self.kernel.formats_for(count) if self.arity else [self.kernel.format] * count
                self._call_with_scalars([np.empty(0, format.bits_dtype) for format in formats])

    def run(self, operands: Sequence[Array], view: slice = WHOLE) -> Outputs:
        out_format, label = self.kernel.out_format, self.kernel.label
        if self.needs_trial:  # It is part of a call, so that a crash or a hang is handled as in any other.
            if doubt := doubt_about(self.address, self.kernel.format):
                raise self._needs_signature(doubt)
            self.needs_trial = False
        columns = [format.storage.to_elements(column[view]) for column, format in self.with_formats(operands)]
        with thread_rounding(self.mode):
            if self.signature.takes_arrays:
                elements = ArrayCall(self.address, self.arguments, label, out_format)(columns, view.start or 0)
            else:
                elements = self._call_with_scalars(columns)
        return Outputs(patterns_in(elements, out_format, label))

    def _call_with_scalars(self, columns: list[Array]) -> Array:
        arguments = self.arguments
        if self.arity is None:
            # A function ignores arguments that it has not declared. So two loops serve any number of operands, and
            # can be compiled before the reference tells that number.
            columns = columns if len(columns) == 1 else (columns * MAX_OPERANDS)[:MAX_OPERANDS]
            arguments = arguments[:1] * len(columns)
        return call_with_scalars(self.address, arguments, self.signature.result.type, columns, self.kernel.out_format)


RUNNER = CRunner
