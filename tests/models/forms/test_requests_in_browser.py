"""For pages of our own, Formgrove's request is the one that a real Chromium makes."""

import pytest

from formgrove.models import extract
from ops.benchmarks.browser_requests import Visitor, formgroves_request

URL = "https://shop.example/shelf/maps?view=list"
Q = "<input name=q value='Type here'>"
GO = "<button>Go</button>"
CHOICES = """
    <select name=a><option>  One   two <option>Three</select>
    <select name=b><option value=1 selected>x<option value=2 selected label=Two></select>
    <select name=c><option disabled selected>Choose<option>x</select>
    <select name=d><optgroup disabled><option>x</optgroup><option>y</select>
    <select name=e size=3><option>x<option>y</select>
    <select name=f multiple><option selected>x<option>y<option selected>z&nbsp;</select>
    <input type=radio name=g value=1 checked><input type=radio name=g value=2 checked>
    <input type=checkbox name=h checked><input type=checkbox name=h value=2 checked>
    <input type=checkbox name=i>"""
VALUES = """
    <input type=hidden name=a value='x y~*é&amp;\n'><input type=hidden value=nameless>
    <input type=number name=b value=many><input type=date name=c value=2020-02-03>
    <input type=range name=d min=2 max=7><input type=color name=e><input type=file name=f>
    <textarea name=g>\nOne\nTwo </form></textarea><input type=email name=h value=' a@b.c '>
    <input type=hidden name=_charset_><input type=hidden name=i value='</form>'>"""
PAGES = {
    "a direction": f"<form><input name=q dirname=way><input name=a>{GO}</form>",
    "no action": f"<form>{Q}</form>",
    "the action's query is replaced": f"<form action='../find?old=1#top'>{Q}{GO}</form>",
    "a base": f"<base href=//cdn.example/x/><form action=find>{Q}</form>",
    "a POST keeps the query": f"<form method=POST action='?page=archive'>{Q}{GO}</form>",
    "a POST to its page": f"<base href=/x/><form method=post>{Q}{GO}</form>",
    "choices": f"<form>{Q}{CHOICES}{GO}</form>",
    "choices alone": f"<form>{CHOICES}{GO}</form>",
    "values": f"<form>{Q}{VALUES}{GO}</form>",
    "multipart": f"<form method=post enctype=multipart/form-data>{Q}{CHOICES}{GO}</form>",
    "the first button": f"""<form action=/save><input type=reset name=r>{Q}
        <button name=b value=1 formaction=/find formmethod=post></button>
        <input type=submit name=c value=2><input type=hidden name=last value=1></form>""",
    "a button with no value": f"<form>{Q}<input type=submit name=go></form>",
    "an image": f"<form>{Q}<input type=image name=go></form>",
    "a nameless image": f"<form><input type=image>{Q}</form>",
    "disabled": f"""<form>{Q}<input name=a disabled><fieldset disabled><legend><input name=b>
        </legend><p><input name=c></fieldset><input type=hidden name=d disabled>{GO}</form>""",
    "form=": f"""<input form=f name=a><form id=f>{Q}<input form=g name=b><input form="" name=c>
        </form><button form=f name=d></button><form id=""></form>""",
    "a template": f"<form>{Q}<template><form><input name=a></form></template><input name=b>{GO}",
    "a shadow root": f"""<form action=/outer><x-box><template shadowrootmode=open>
        <form action=/inner>{Q}{GO}</form></template></x-box></form>""",
    "a form in a form": f"<form action=/a>{Q}<form action=/b><input name=b>{GO}</form></form>",
    "a form in a table": f"<table><form action=/a><tr><td>{Q}<td>{GO}</td></form></table>",
    "a datalist": f"<form><input name=q list=d><datalist id=d><option value=Emma></datalist>{GO}",
    "a trap": f"<form><input name=url style=display:none>{Q}{GO}</form>",
    "the page's charset": f"<meta charset=windows-1251><form>{Q}<input name=щи value=✓>{GO}</form>",
    "its own charset": f"<form accept-charset='x latin1'>{Q}<input name=a value=€é>{GO}</form>",
    "around the page": f"""<form method=post><input type=hidden name=a value=1>User <input name=u>
        <input type=password name=p>{"<p>Long text. " * 99}
        <input name=query><input type=checkbox name=c><input type=submit value=Search></form>""",
}


@pytest.fixture(scope="module")
def visitor(browser):
    visitor = Visitor(browser)
    yield visitor
    visitor.close()


@pytest.mark.parametrize("case", PAGES)
def test_the_request_is_chromiums(visitor, case):
    form = extract(URL, PAGES[case], searchable=True).forms[0]
    assert form.access in ("url", "post")
    visitor.open(URL, PAGES[case])
    assert list(visitor.requests_like(form)) == [formgroves_request(form)]
