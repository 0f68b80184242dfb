"""PostgreSQL and Redis through their command-line clients, so that there is no driver to install."""

import os
import subprocess


def sql(script, **values):
    """Runs the script in one transaction, with each `:'name'` in it standing for that value."""
    variables = [f"--set={name}={value}" for name, value in values.items()]
    command = ["psql", "-XAtq", "--single-transaction", "--set=ON_ERROR_STOP=1", *variables, "--file=-"]
    return subprocess.check_output(command, input=script, text=True).strip()


def redis(*words):
    return subprocess.check_output(["redis-cli", "-p", os.environ["REDIS_PORT"], *words], text=True).split()
