"""A site whose titles, labels, options and addresses hold markup, as text."""

import re
from html import escape

from formgrove.daemon.demo.university import SAMPLE_SITE, university_records

MARKUP = '<img src=x onerror="document.title=1"><b class=planted>bold</b>'
SITE = "markup.example"
URL = f"https://{SITE}/<i class=planted>'/{'long' * 40}"


def named(site_name):
    return f'<meta property="og:site_name" content="{escape(site_name)}">'


def marked_up_site():
    text = escape(MARKUP)
    form = (
        f'<form action="/find?{text}"><label>{text} <input name="{text}" value="{text}"></label>'
        f"<label>Book author <select name=a><option>{text}</option></select></label>"
        "<button>Search</button></form>"
    )
    yield {
        "url": URL,
        "html": f"{named(MARKUP + ' quagga')}<title>{text} quagga</title>{form}",
        "searchable": True,
    }
    # The sample's university has sections, so its pages are borrowed.
    for record in university_records():
        html = re.sub("<title>|<h1>", rf"\g<0>{text} ", record["html"])
        html = re.sub("<form.*?</form>", "", html).replace(">Library<", f">{text} Library<")
        yield {"url": record["url"].replace(SAMPLE_SITE, SITE), "html": html}
