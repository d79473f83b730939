"""The examples of docs/python.md print what the page says."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_print_what_is_shown(sample, tmp_path, monkeypatch, capsys):
    (tmp_path / "sample_corpus").symlink_to(sample)
    monkeypatch.chdir(tmp_path)
    page, names = PAGE.read_text(encoding="utf-8"), {}
    examples = re.findall(r"^```python\n(.*?)^```\n\n```text\n(.*?)^```", page, re.M | re.S)
    assert len(examples) == page.count("```python") > 0
    for code, shown in examples:
        exec(code, names)
        assert capsys.readouterr().out == shown, code
