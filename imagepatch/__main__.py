from imagepatch.cli.main import run

run()
