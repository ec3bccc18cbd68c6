from dataclasses import fields
from typing import get_args

import click
import pytest

from pyport.cli.encode_options import encode_options
from pyport.design import EncodeOptions
from pyport.design.options import Encoder, NaAction
from pyport.rbase.collation import Collation


@click.command()
@click.option("--before", default=1)
@encode_options
@click.option("--after", default=2)
def command(before, encode, after):
    return encode


def test_the_defaults_are_the_librarys():
    assert command([], standalone_mode=False) == EncodeOptions()


def test_every_field_has_a_flag():
    flags = "--encoder model.matrix --formula y~. --na-action pass --collation bytes"
    given = command([*flags.split(), "--no-strings-as-factors"], standalone_mode=False)
    assert all(getattr(given, field.name) != field.default for field in fields(EncodeOptions))


@pytest.mark.parametrize(
    ("name", "choices"), [("encoder", Encoder), ("na_action", NaAction), ("collation", Collation)]
)
def test_the_choices_are_the_librarys(name, choices):
    (option,) = (option for option in command.params if option.name == name)
    assert tuple(option.type.choices) == get_args(choices)
