"""Generated sites, small enough to work out on paper."""

from formgrove.models.pages.features import Link, LinkGroup, PageFeatures

ROOT = "https://example.org/"
TOPICS = {"Maps": "atlas river coast", "Pens": "ink nib cartridge", "Teas": "leaf kettle brew"}


def page(path, links=(), *, title="", words="", listed=(), heading=""):
    """A page that links to `links`, then to `listed` as one group of parallel links."""
    targets = [target for target in dict.fromkeys([*links, *listed]) if target != path]
    group = LinkGroup([targets.index(target) for target in listed], heading)
    return PageFeatures(
        url=ROOT + path,
        title=title and f"{title} | Acme",
        language="en",
        words={"body": dict.fromkeys(words.split(), 1)},
        forms=[],
        links=[Link(ROOT + target, "") for target in targets],
        link_groups=[group] if listed else [],
    )


def shop(separator="-", items=8):
    """A home page, then for each topic a front page and its items, which link back to it."""
    pages = [page("", [topic.lower() for topic in TOPICS], title="Home")]
    for topic, words in TOPICS.items():
        front = topic.lower()
        paths = [f"{front}{separator}{item}" for item in range(items)]
        pages.append(page(front, [""], title=topic, words=words, listed=paths))
        pages += [page(path, ["", front], title=f"Item {path}", words=words) for path in paths]
    return pages


def book():
    """Two parts of three chapters of four pages, with breadcrumbs and no words."""
    pages = [page("", ["a", "b"], title="Contents")]
    for part in "ab":
        chapters = [f"{part}{number}" for number in range(3)]
        pages.append(page(part, ["", *chapters], title=f"Part {part}"))
        for chapter in chapters:
            leaves = [f"{chapter}{letter}" for letter in "wxyz"]
            pages.append(page(chapter, ["", part], title=f"Chapter {chapter}", listed=leaves))
            pages += [page(leaf, ["", part, chapter], title=leaf) for leaf in leaves]
    return pages


def partition(labels):
    """The positions that share each label, without -1 and whatever the numbering."""
    return sorted(
        [at for at, other in enumerate(labels) if other == label] for label in set(labels) - {-1}
    )
