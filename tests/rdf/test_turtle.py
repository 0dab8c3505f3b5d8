import re

from hypothesis import given
from hypothesis import strategies as st
from pyoxigraph import RdfFormat, parse

from refld.rdf.turtle import TURTLE_HEADER, format_description, format_iris, format_literal

SPECIAL_TEXTS = st.text(st.sampled_from('"\\\n\r\t<>.;u0 \x00\x85\u2028é𝔸')) | st.text()


def parse_objects(objects):
    content = TURTLE_HEADER + format_description("urn:subject", [f"rdfs:seeAlso {objects}"])
    return [triple.object.value for triple in parse(content, RdfFormat.TURTLE)]


@given(SPECIAL_TEXTS)
def test_format_literal_keeps_text_as_one_literal(text):
    expected = re.sub("[\x00-\x08\x0b-\x1f\ufffe\uffff]", " ", text)
    assert parse_objects(format_literal(text)) == [expected]


@given(SPECIAL_TEXTS)
def test_format_iris_never_adds_a_triple(text):
    objects = parse_objects(format_iris(["urn:valid", f"https://example.org/{text}"]))
    assert objects[-1] == "urn:valid"
    assert len(objects) <= 2
