"""Paths, bytes, file objects and statements."""

import io
from pathlib import Path

import gpuport
import pytest

ARCHIVE = Path("corpus/archives/k.tar.gz")
PTX = Path("corpus/field/ptx-only-80.fatbin")


def document(source, **options):
    return gpuport.read(source, **options).check("h100").to_dict()


@pytest.mark.parametrize("convert", [bytes, bytearray, memoryview, io.BytesIO])
def test_bytes_give_what_their_path_gives(convert):
    assert document(convert(ARCHIVE.read_bytes()), name=str(ARCHIVE)) == document(ARCHIVE)


def test_an_open_file_is_known_by_its_name():
    with ARCHIVE.open("rb") as file:
        assert document(file) == document(str(ARCHIVE))


def test_a_file_object_may_give_one_byte_at_a_time():
    class Trickle(io.BytesIO):
        def read(self, size=-1):
            return super().read(1)

    assert document(Trickle(ARCHIVE.read_bytes()), name=str(ARCHIVE)) == document(ARCHIVE)


def test_the_exception_of_a_file_object_is_passed_on():
    class Dropped:
        def read(self, size):
            raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        gpuport.read(Dropped())


def test_a_text_file_is_refused():
    with PTX.open() as file, pytest.raises(TypeError, match="binary mode"):
        gpuport.read(file)


def test_a_missing_path_raises_the_usual_error():
    with pytest.raises(FileNotFoundError):
        gpuport.read("typo.whl")


def test_damage_is_a_note_and_never_ready():
    verdict = gpuport.read(PTX.read_bytes()[:100]).check("h100")
    assert verdict.status == "unknown"
    assert "could not be read in full" in verdict.notes[0]


def test_a_saved_statement_stands_for_its_input(tmp_path):
    gpuport.read(ARCHIVE).save(tmp_path / "s.json")
    assert document(tmp_path / "s.json") == document(ARCHIVE)


def test_save_does_not_overwrite_the_input(tmp_path):
    path = tmp_path / "k.fatbin"
    path.write_bytes(PTX.read_bytes())
    with pytest.raises(OSError, match="is an input"):
        gpuport.read(path).save(path)
    assert path.read_bytes() == PTX.read_bytes()


def test_a_shallow_statement_does_not_pass_a_deep_gate():
    assert gpuport.gate(gpuport.read(PTX, deep=True), min_driver=580, deep=True).ok
    with pytest.raises(ValueError, match="deep=True"):
        gpuport.gate(gpuport.read(PTX), min_driver=580, deep=True)


def test_a_shallow_statement_does_not_pass_for_one_without_kernels():
    assert gpuport.kernels(gpuport.read(PTX, deep=True)).rows
    with pytest.raises(ValueError, match="deep=True"):
        gpuport.kernels(gpuport.read(PTX))


def test_save_keeps_a_file_in_the_folder_that_was_read(tmp_path):
    path = tmp_path / "k.fatbin"
    path.write_bytes(PTX.read_bytes())
    with pytest.raises(OSError, match="is an input"):
        gpuport.read(tmp_path).save(path)
    assert path.read_bytes() == PTX.read_bytes()


def test_save_says_that_a_part_could_not_be_read(tmp_path):
    assert gpuport.read(PTX).save(tmp_path / "whole.json").ok
    report = gpuport.read(PTX.read_bytes()[:100]).save(tmp_path / "cut.json")
    assert report.exit_status == 2
