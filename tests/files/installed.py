"""The real generators and parsers, which `.ci/install-generators` puts under `build`."""

import json
import os
import subprocess
from pathlib import Path

import pytest

HOME = Path(__file__).parents[2] / "build/generators"


def installed(name):
    """Its path. Without it the test is skipped, except in CI."""
    if not (HOME / name).exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up(f"needs {name}: run .ci/install-generators")
    return HOME / name


def through_node(package, program, texts):
    """What the function `convert` of a JavaScript program gives for each text, in one process."""
    installed(f"node/parsers/node_modules/{package}")
    program += """
        import {readFileSync} from 'node:fs'
        const results = []
        for (const text of JSON.parse(readFileSync(0, 'utf8'))) results.push(await convert(text))
        // A package may have left a watcher running.
        process.stdout.write(JSON.stringify(results), () => process.exit())
    """
    command = ["node", "--input-type=module", "--eval", program]
    done = subprocess.run(
        command, input=json.dumps(texts), cwd=HOME / "node/parsers", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
