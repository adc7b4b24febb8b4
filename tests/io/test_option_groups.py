import inspect

from kbpir.cli import link
from kbpir.options import LinkOptions
from kbpir.sources.records import Columns


def test_every_link_option_and_column_is_on_the_command_line():
    expected = {f"options_{field}" for field in LinkOptions.__struct_fields__}
    expected |= {f"columns_{field}" for field in Columns.__struct_fields__}
    assert expected <= set(inspect.signature(link.command).parameters)
