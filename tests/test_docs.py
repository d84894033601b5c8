"""The examples in the manual run, page by page, in an empty folder."""

import re
import shlex
from pathlib import Path

import pytest

from fleetsim.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SHELL_PAGES = {
    "writing-a-controller.md"
}  # the others' commands are long measurements, or have their own test


def blocks(page):
    languages = "python|sh" if page.name in SHELL_PAGES else "python"
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "manual"}
    for language, code in blocks(page):
        if language == "sh":
            for command in code.splitlines():
                with pytest.raises(SystemExit) as ended:
                    main(shlex.split(command)[1:])
                assert not ended.value.code, command
        elif file := re.match(r"# (\w+\.py)\n", code):
            Path(file[1]).write_text(code, encoding="utf-8")
            exec(compile(code, file[1], "exec"), names)
        else:
            exec(compile(code, page.name, "exec"), names)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []
