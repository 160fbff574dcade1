#!/usr/bin/env bash
# Makes fixtures/first-release/workshop.zip: dp-workshop, as the first release built it for one
# student. Run it with the `grader` of commit 9eb2ef5 on PATH, and give it the zip's full path.
set -euo pipefail
cd "$(mktemp -d)"
grader init course
cd course
printf 'id,name,email\nann,Ann Example,ann@example.edu\n' > class.csv
grader roster class.csv
grader build dp-workshop --staff
mkdir then
cp build/dp-workshop/staff/ann/{solution.py,key.json} then
rm -r build class.csv solutions/{credit,weather} assignments/{credit-audit,data-cleaning} assignments/dp-workshop/original
find . -name __pycache__ -prune -exec rm -r {} +
python -m zipfile -c "$1" $(ls -A)
