"""Grade a class: draft the marks from a site's zip, then return every PDF.

One real Chuck-a-Luck report is built, and each student hands in a copy with their own name,
seed and params in its record.
"""

import argparse
import csv
import io
import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

import pypdfium2
import yaml
from measure import once

from reroll.classes.variants import student_seed, variant_request
from reroll.source.job import Request
from reroll.source.load import load_job
from reroll.source.record import NAME
from reroll.system.checksums import with_checksum

ROOT = Path(__file__).parents[2]
REROLL = [sys.executable, "-P", "-m", "reroll"]
CHECKS = {
    "win": ["win_probability"],
    "edge": ["expected_winnings"],
    "average": ["average_winnings"],
    "gamblers": ["success_rate", "mean_rounds"],
}


def assignment(folder):
    """The sample, with exact values, means and a proportion to check."""
    config = yaml.safe_load((ROOT / "configs/chuck.yaml").read_text(encoding="utf-8"))
    for key in ("simulation", "template"):
        source = ROOT / "configs" / config[key]
        (folder / source.name).write_bytes(source.read_bytes())
        config[key] = source.name
    for problem in config["problems"]:
        problem["check"] = CHECKS.get(problem["id"], [])
    (folder / "chuck.yaml").write_text(yaml.safe_dump(config), encoding="utf-8")


def copy_for(job, report, number):
    request = variant_request(job, student_seed(job.seed, f"s{number}"))
    document = pypdfium2.PdfDocument(report)
    for index in range(document.count_attachments()):
        attachment = document.get_attachment(index)
        if attachment.get_name() == NAME:
            record = json.loads(bytes(attachment.get_data()))
            record["seed"] = request.seed
            record["params"] |= {name: json.loads(text) for name, text in request.params.items()}
            record["cover"] |= {"id": f"s{number}", "author": [f"Student {number}"]}
            attachment.set_data(json.dumps(record).encode())
    file = io.BytesIO()
    document.save(file)
    return with_checksum(file.getvalue())


def fill_in(draft, final):
    """Mark what is blank, and give each student a comment with a formula of their own."""
    with open(draft, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for number, row in enumerate(rows):
        for title in row:
            if f"{title} comment" in row:
                row[title] = row[title] or "1"
        row["Feedback"] = rf"The standard error is $\sigma/\sqrt{{{number + 1}}}$."
    with open(final, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def grading(folder, students=300):
    """The cost of each step, by name."""
    assignment(folder)
    once([*REROLL, "build", "chuck.yaml", "-o", "report.pdf"], folder)
    report = (folder / "report.pdf").read_bytes()
    job = load_job(folder / "chuck.yaml", Request())
    lines = ["Name,ID"]
    with zipfile.ZipFile(folder / "all.zip", "w") as archive:
        for number in range(students):
            lines.append(f"Student {number},s{number}")
            copy = copy_for(job, report, number)
            archive.writestr(f"student{number}_{number}_1_report.pdf", copy)
    (folder / "roster.csv").write_text("\n".join(lines), encoding="utf-8")

    grade = [*REROLL, "grade", "chuck.yaml", "all.zip", "--roster", "roster.csv", "-o", "out"]
    costs = {"Draft the marks": once(grade, folder)}
    fill_in(folder / "out/marks.csv", folder / "final.csv")
    costs["Return the PDFs"] = once([*grade, "--marks", "final.csv"], folder)
    returned = len(list(folder.glob("out/*.pdf")))
    if returned != students:
        raise SystemExit(f"only {returned} of {students} PDFs came back")
    return costs


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="?", default=300)
    students = parser.parse_args().students
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        os.environ["REROLL_CACHE"] = cache
        costs = grading(Path(folder), students)
    print(f"| {students} PDFs | Wall | CPU |\n| --- | --: | --: |")
    for name, cost in costs.items():
        print(f"| {name} | {cost.wall:.1f} s | {cost.cpu:.1f} s |")
    print(f"| Both | {sum(cost.wall for cost in costs.values()):.1f} s | |")


if __name__ == "__main__":
    main()
