"""A Numba struct type whose fields can be read with reference counting off."""

from typing import Any

from numba.core import imputils, types
from numba.core.runtime.context import NRTContext
from numba.experimental import structref
from numba.extending import lower_getattr


@structref.register
class Struct(types.StructRef):
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        super().__init__(list(fields.items()))
        self.name = name  # the default spells out every field, in every symbol that is compiled


structref.define_boxing(Struct, structref.StructRefProxy)


def struct_type(name: str, /, **fields: Any) -> Struct:
    for field in fields.keys() - _readable:
        _lower_read(field)
    return Struct(name, fields)


_readable: set[str] = set()


def _lower_read(field: str) -> None:
    _readable.add(field)

    @lower_getattr(Struct, field)
    def read(context: Any, builder: Any, struct: Struct, value: Any) -> Any:
        # Numba's own reader asks the runtime for the struct's address, and is refused when counting is off.
        counting = context.subtarget(nrt=NRTContext(context, True))
        found = getattr(structref._Utils(counting, builder, struct).get_data_struct(value), field)
        return imputils.impl_ret_borrowed(context, builder, struct.field_dict[field], found)
