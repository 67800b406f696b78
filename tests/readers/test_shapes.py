"""msgspec's way to a record and the converters' way must agree, whatever a file holds."""

import json

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from datasette_evals.readers import shapes, values


class Example(shapes.Shape):
    text: shapes.Text = None
    texts: shapes.Texts = msgspec.field(default_factory=list)
    number: shapes.Number = None
    count: shapes.Count = None
    flag: shapes.Flag = None
    any_value: shapes.Json = None


_EDGES = [0, -1, 2**53 - 1, 2**53, -(2**53), 2**70, 1e100, 3.0, "0.5", "\ud83d", True, None]
_SCALARS = st.sampled_from(_EDGES) | st.floats() | st.text(max_size=2)
_VALUES = _SCALARS | st.lists(_SCALARS, max_size=2) | st.fixed_dictionaries({"a": _SCALARS})
_CONVERTED = ("text", "texts", "number", "count", "flag")
_KEYS = st.sampled_from([*_CONVERTED, "anyValue", "others", "unknown"])


@given(st.dictionaries(_KEYS, _VALUES, max_size=2))
def test_a_record_holds_what_the_converters_give(item):
    content = json.dumps(item).encode()
    expected = {name: getattr(values, name)(item.get(name)) for name in _CONVERTED}
    expected["any_value"] = item.get("anyValue")
    expected["others"] = values.rest(item, (*_CONVERTED, "anyValue"))
    for record in (
        shapes.decoded(Example, msgspec.Raw(content), depth=0),
        shapes.converted(Example, item),
    ):
        assert {name: repr(getattr(record, name)) for name in expected} == {
            name: repr(value) for name, value in expected.items()
        }
