"""The manual's examples run, and its links lead somewhere.

A fenced block after `<!-- run -->` is run, and one after `<!-- file: NAME -->` is written to that
file. A page's blocks share a folder that has the shipped config/ in it.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MARKED = re.compile(r"^<!-- (?:run|file: (\S+)) -->\n+```(\w*)\n(.*?)^```", re.M | re.S)
RUNNERS = {"python": [sys.executable, "-c"], "bash": ["bash", "-e", "-c"]}


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if "<!-- run" in text_of(p)], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path):
    (tmp_path / "config").symlink_to(ROOT / "config")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    homes = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), str(tmp_path))
    blocks = MARKED.findall(text_of(page))
    assert len(blocks) == len(re.findall(r"<!-- (run|file)", text_of(page)))
    if any("import torch" in content for _, _, content in blocks):
        pytest.importorskip("torch", reason="this page's example needs the train extra")
    for name, language, content in blocks:
        if name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
            continue
        done = subprocess.run(
            [*RUNNERS[language], content],
            cwd=tmp_path,
            env={**os.environ, **homes, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, content + done.stdout + done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES[1:] if f"(docs/{p.name})" not in text_of(PAGES[0])] == []
