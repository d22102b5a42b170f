import html
import re

from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pytest_spokenbench.report.export.markdown import escaped

PIECES = [*"\\`*_[]()<>|&#~$!-a1好 ", "@team", "#12", "http://a.b", "www.a.b", "&lt;", "<img src=x>"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_reads_as_written_in_a_cell_and_links_nothing(text):
    page = MarkdownIt().enable(["table", "strikethrough"]).render(f"| a | b |\n|-|-|\n| {escaped(text)} | end |")
    cell, end = re.findall("<td>(.*)</td>", page)
    assert end == "end"
    assert html.unescape(re.sub("</?code>", "", cell)) == " ".join(text.split())
    assert not re.search(r"<|@|#\d|://|www\.", re.sub("<code>.*?</code>", " ", cell))
