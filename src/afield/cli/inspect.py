"""`afield inspect`."""

from afield.cli import options
from afield.cli.output import Destination


def inspect(
    data: options.Data,
    items: options.Items = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Show what was read and skipped, and the statistics of the graph of reviews."""
    from afield.evaluation import inspection

    destination = Destination(shown, output, [data, items])
    destination.write_record(inspection.inspect(options.read_data(data, items, columns, dates)))
