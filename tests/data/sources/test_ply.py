import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.data.commands import seeded
from tests.data.scans import ply, write
from toll_data.errors import TollError
from toll_data.sources.ply import read_ply

ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]
VERTICES = np.array([[0.0, 0, 0], [1, 0, 0], [1, 0, 0], [0, 2, 0], [7, 7, 7]])  # one twice, one in no face
FACES = [[0, 1, 3], [0, 2, 3]]


@seeded
@given(
    vertices=arrays("f4", st.tuples(st.integers(1, 20), st.just(3)), elements=st.floats(-99, 99, width=32)),
    encoding=st.sampled_from(ENCODINGS),
    number=st.sampled_from(["f4", "f8", "i2", "i4"]),
    with_faces=st.booleans(),
)
def test_any_encoding_and_number_type_gives_the_same_mesh(
    tmp_path_factory, vertices, encoding, number, with_faces
):
    ids = np.arange(len(vertices), dtype="u2")
    faces = np.resize(ids, (4, 3)) if with_faces else None
    content = ply(vertices, faces, encoding, number, red=ids.astype("u1"), objectId=ids)
    mesh = read_ply(write(tmp_path_factory.getbasetemp() / "any.ply", content), faces=True)
    np.testing.assert_array_equal(mesh.vertices, vertices.astype(number).astype("f4"), strict=True)
    np.testing.assert_array_equal(mesh.properties["objectId"], ids)
    np.testing.assert_array_equal(mesh.faces, faces)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"\n", b" \n\n "),
        lambda text: text.replace(b" ", b" \t "),
        lambda text: text.replace(b"a test", b"caf\xe9 end_header"),
        lambda text: b"\xef\xbb\xbf" + text.rstrip(),
    ],
)
def test_untidy_text_keeps_every_vertex_in_order(tmp_path, resave):
    mesh = read_ply(write(tmp_path / "a.ply", resave(ply(VERTICES, FACES, "ascii"))), faces=True)
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (VERTICES.tolist(), FACES)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_quadrilaterals_become_triangles(tmp_path, encoding):
    mesh = read_ply(write(tmp_path / "a.ply", ply(VERTICES, [[0, 1, 3, 4]], encoding)), faces=True)
    assert (mesh.vertices.tolist(), mesh.faces.tolist()) == (VERTICES.tolist(), [[0, 1, 3], [0, 3, 4]])


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda _: b"", "empty"),
        (lambda _: b"<html>403</html>", "not a PLY file"),
        (lambda content: content[:60], "cut off"),
        (lambda content: content[:-8], "truncated"),
        (lambda content: content.replace(b"vertex 5", b"vertex 4"), "header"),
        (lambda content: content.replace(b"vertex 5", b"vertex 40000000"), "header"),
        (lambda content: content.replace(b"vertex 5", b"vertex 9000000000"), "9,000,000,000 vertices"),
        (lambda content: content.replace(b"face 2", b"face 9000000000"), "header"),
        (lambda content: content.replace(b"float z", b"float w"), "z"),
    ],
)
def test_damage_is_named(tmp_path, encoding, damage, message):
    with pytest.raises(TollError, match=rf"a\.ply: .*{message}"):
        read_ply(write(tmp_path / "a.ply", damage(ply(VERTICES, FACES, encoding))))


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("vertices", "faces", "message"),
    [
        (np.add(VERTICES, [0, np.nan, 0]), FACES, "non-finite"),
        (np.add(VERTICES, [0, 0, -np.inf]), FACES, "non-finite"),
        (VERTICES * 1e30, FACES, "the limit is"),
        (VERTICES, [[0, 1, 5]], "a vertex that the file lacks"),
        (VERTICES, [[0, 1, -1]], "a vertex that the file lacks"),
    ],
)
def test_impossible_geometry_is_refused(tmp_path, encoding, vertices, faces, message):
    with pytest.raises(TollError, match=message):
        read_ply(write(tmp_path / "a.ply", ply(vertices, faces, encoding)), faces=True)
