"""`lab compile`."""

from contextlib import closing

import click

from lab.cli import options


@click.command(name="compile", epilog=options.examples("lab compile -p strict -p volcano"))
@options.policies("Compile what this policy needs. Repeatable.  [default: all]")
@options.output_format
def compile_kernels(policies: tuple[str, ...], form: str) -> None:
    """Fill the compile cache ahead of time, for images and CI.

    LAB_CACHE_DIR moves the cache.
    """
    from lab.commands.compile import fill_cache
    from lab.report.progress import TerminalListener

    with closing(TerminalListener()) as listener:
        done = fill_cache(policies, listener)
    how = f"Compiled in {done['seconds']:.0f} s" if done["compiled"] else "Already compiled"
    options.emit(form, done, lambda: click.echo(f"{how}. The cache is {done['cache']}"))
