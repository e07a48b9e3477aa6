import gzip

import pytest

from formgrove.daemon.errors import UserError
from formgrove.daemon.evaluation.known_answers import read_answers

A, B = "https://a.example/?ids=1,2", "https://b.example/"
CSV = f'url,label\n"{A}",Cafés\n{B},7\n'
JSON = f'{{"url": "{A}", "label": "Cafés", "html": ""}}\n{{"URL": "{B}", "Label": 7}}\n'


@pytest.fixture
def read(tmp_path):
    def read(content, fields=("url", "label")):
        path = tmp_path / "answers"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [(answer.url, answer.label) for answer in read_answers(path, *fields)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CSV,
        JSON,
        gzip.compress(CSV.encode(), mtime=0),
        gzip.compress(JSON.encode(), mtime=0),
        "\ufeff" + CSV.replace("\n", "\r\n\r\n"),
        "\ufeff\n" + JSON.replace("\n", "\r\n\r\n"),
        CSV.replace("\n", "\r"),
        f'Our answers, by URL;;\n;;\nLabel ; Note; URL\nCafés;"two\nlines";{A}\n;;\n7;;{B}',
        f"url\tlabel\n{A}\t Cafés \nurl\tlabel\n{B}\t7\t\n",
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == [(A, "Cafés"), (B, "7")]


def test_other_field_names(read):
    assert read(f"Page,label,Topic\n{B},no,yes", ("page", "TOPIC")) == [(B, "yes")]


@pytest.mark.parametrize("label", ["USED  cars", "Used cars.", "Ｕｓｅｄ cars"])
def test_another_way_to_type_a_label_makes_no_new_class(read, label):
    assert read(f"url,label\n{B},Used cars\n{B}x,{label}")[1] == (f"{B}x", "Used cars")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no answers"),
        ("url,label\n", "holds no answers"),
        (f"page,topic\n{B},x", "columns 'url' and 'label' or 'path'; give other names"),
        (f"url,label,LABEL\n{B},x,y", "line 1 names the field 'label' more than once"),
        (f"Title\n{CSV}\n{B}", "line 6: 'label' is missing or empty"),
        (f"{CSV}b.example,x", "line 4: 'b.example' is not an absolute"),
        (f"{CSV}{A},x", "line 4 has more cells than the header"),
        (f'{CSV}{B},"x\n{B},y\n', "line 4 is not valid CSV"),
        (f"{JSON}{{", "line 3 is not a JSON object"),
        (f'{{"url": "{B}", "label": ["x"]}}', "line 1: 'label' must be text"),
        (CSV.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CSV.encode(), mtime=0)[:-9], "gzip data is damaged"),
    ],
)
def test_a_mistake_is_named(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "separator"),
    [
        (f'{{"url": "{B}", "path": ["Guide", "I/O"]}}\n{{"url": "{B}x", "path": []}}', None),
        (f"url,path\n{B},Guide > I/O\n{B}x,", None),
        (f"Title\nURL;Label;Path\r\n{B};; guide>I/O. >\r\n{B}x", None),
        (f'url,path\n{B},"[""Guide"", ""I/O""]"\n{B}x,[]', None),
        (f"url,path\n{B},Guide|I/O\n{B}x,", "|"),
    ],
)
def test_paths_as_people_write_them(tmp_path, content, separator):
    (tmp_path / "answers").write_text(content)
    answers = read_answers(tmp_path / "answers", "url", "label", "path", separator)
    assert [(a.label, a.path) for a in answers] == [(None, ("guide", "i/o")), (None, ())]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"url,path\n{B},a/b", "line 2: .* give --path-separator '/'"),
        (f"url,path\n{B},['a']", "line 2: 'path' is not a JSON list"),
        (f'{{"url": "{B}", "path": [["a"]]}}', "line 1: 'path' must be a list of names"),
        (f"url,path\n{B},{'a>' * 200}", "limit of 100 levels"),
    ],
)
def test_a_mistake_in_a_path_is_named(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)
