"""Statements, reports and errors can cross to another process."""

import pickle

import gpuport
import pytest

NEEDLE = "corpus/packages/needle"


def copied(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("deep", [False, True])
def test_a_statement(deep):
    statement = gpuport.read(NEEDLE, deep=deep)
    assert copied(statement).check("h100@570").to_json() == statement.check("h100@570").to_json()


def test_a_verdict_keeps_its_whole_document():
    verdict = gpuport.read(NEEDLE).check("h100@570")
    assert copied(verdict).status == "broken"
    assert copied(verdict).to_json() == verdict.to_json()


def test_a_table():
    table = gpuport.read(NEEDLE).support()
    assert copied(table).rows == table.rows


def test_a_refusal_keeps_its_report():
    with pytest.raises(gpuport.RefusedError) as raised:
        gpuport.repair("corpus/field/lz4.fatbin", None, gpu="h100@580")
    assert str(copied(raised.value).report) == str(raised.value)
