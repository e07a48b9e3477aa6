"""Making a filled form into a request that is ready to send."""

import webencodings

from formgrove.daemon.answers.attributes import SourceRequest
from formgrove.models.attributes.filling import Filling
from formgrove.models.forms.form import Form
from formgrove.models.forms.requests import curl_line, encoded, keyword_values, request_of


def request_for(source: int, site: str, page: str, form: Form, filling: Filling) -> SourceRequest:
    request = request_of(form, filling.values)
    headers, body = encoded(request, form.enctype, form.charset)
    sent = None if body is None else webencodings.encode(body, form.charset)
    assert form.access
    return SourceRequest(
        *(source, site, request.method, request.url, request.parameters),
        enctype=form.enctype,
        charset=form.charset,
        access=form.access,
        page=page,
        refresh=[field.name for field in form.fields if field.role == "state"],
        notes=filling.notes,
        exact=filling.is_exact,
        headers=headers,
        body=body,
        curl=curl_line(request.url, headers, sent),
    )


def sample_curl(form: Form) -> str:
    return request_for(0, "", "", form, Filling(keyword_values(form, "SEARCH_TERMS"))).curl
