"""`afield inspect`."""

from afield.cli import measuring, options
from afield.cli.output import Destination
from afield.cli.terminal import say
from afield.runtime.files import make_folder


def inspect(
    data: options.Data,
    items: options.Items = None,
    report: measuring.Report = None,
    columns: options.Columns = None,
    dates: options.Dates = None,
    shown: options.Shown = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Show what was read and skipped, and the statistics of the graph of reviews."""
    from afield.evaluation import inspection

    if report:
        make_folder(report)
    destination = Destination(shown, output, [data, items])
    read = options.read_data(data, items, columns, dates)
    destination.write_record(inspection.inspect(read, report=report, seed=seed))
    if report:
        say(f"Wrote {report / 'index.html'}")
