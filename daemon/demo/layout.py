"""The pieces of HTML that the sample's pages share."""

import re
from collections.abc import Iterable

NOTICE = "This page is a generated sample."

LOGIN_FORM = """<form action="/login" method="post">
<label>Username <input name="username"></label>
<label>Password <input type="password" name="password"></label><button>Log in</button></form>"""
NEWSLETTER_FORM = """<form action="/subscribe" method="post">
<input type="email" name="email" placeholder="Your email"><button>Subscribe</button></form>"""
CONTACT_FORM = """<form action="/contact" method="post">
<label>Your name <input name="name"></label><label>Email <input name="email"></label>
<label>Message <textarea name="message"></textarea></label><button>Send</button></form>"""


def page(title: str, main: str, *, header: str = "", footer: str = "", language: str = "en") -> str:
    return (
        f'<!doctype html>\n<html lang="{language}"><head><meta charset="utf-8">'
        f"<title>{title}</title></head>\n<body><header>{header}</header>\n<main>{main}</main>\n"
        f"<footer>{footer}<p>{NOTICE}</p></footer></body></html>"
    )


def link_list(links: Iterable[tuple[str, str]]) -> str:
    """Lay out pairs of address and anchor text."""
    items = "".join(f'<li><a href="{href}">{anchor}</a></li>' for href, anchor in links)
    return f"<ul>{items}</ul>"


def search_box(prompt: str, name: str = "q") -> str:
    return (
        f'<form action="/search"><input name="{name}" placeholder="{prompt}">'
        "<button>Search</button></form>"
    )


def structured_form(action: str, fields: list[str], button: str, *, table: bool = False) -> str:
    """Lay out fields written as "Label" or "Label: option, option"."""
    rows = []
    for field in fields:
        label, _, choices = field.partition(": ")
        name = slug(label)
        options = "".join(f"<option>{choice}</option>" for choice in choices.split(", "))
        control = f'<select name="{name}">{options}</select>' if choices else f"<input name={name}>"
        rows.append(
            f"<tr><td>{label}</td><td>{control}</td></tr>"
            if table
            else f"<p><label>{label} {control}</label></p>"
        )
    body = f"<table>{''.join(rows)}</table>" if table else "".join(rows)
    return f'<form action="{action}">{body}<input type="submit" value="{button}"></form>'


def slug(text: str) -> str:
    return re.sub(r"\W+", "-", text.lower())
