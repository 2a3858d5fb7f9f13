from hedgerow.cli import run

run()
