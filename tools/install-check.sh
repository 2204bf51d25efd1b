#!/usr/bin/env bash
# Install the package outside the checkout, from a wheel and from git, and run the demo with no nbdev.
set -euo pipefail
project=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

"${PYTHON:-python3}" -m venv env
env/bin/pip wheel --quiet --no-deps --wheel-dir wheels "$project"
for source in wheels/gainbook-*.whl "git+file://$project"; do
    env/bin/pip install --quiet "$source"
    env/bin/python -c "import importlib.util as i; assert not i.find_spec('nbdev')"
    env/bin/gainbook demo > demo.txt
    grep "people assessed" demo.txt
    env/bin/pip uninstall --quiet --yes gainbook
done
