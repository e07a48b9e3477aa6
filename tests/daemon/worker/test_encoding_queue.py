"""Which forms a worker encodes."""

from formgrove.daemon.inlets.features.messages import Page, SourceForm
from formgrove.daemon.worker.meaning_sender import EncodingQueue


def offer(queue, url, *, key="box", addressed_key="", digest=0, features=b""):
    form = SourceForm(key, addressed_key, "keyword", "", "")
    queue.offer(url, Page(digest, "", [form], "", features, None, None))


def encoded(queue, passages_digest=0):
    taken = [queue.take() for _ in range(len(queue))]
    return [f.url for key, f in taken if queue.note_passages(key, f.url, passages_digest)]


def test_only_a_new_or_changed_front_page_is_encoded():
    queue = EncodingQueue()
    for url in ("/long", "/b", "/longer"):
        offer(queue, url)
    assert encoded(queue) == ["/b"]
    offer(queue, "/b")
    offer(queue, "/c", digest=1)
    offer(queue, "/results", key="self-addressed", addressed_key="box")
    assert len(queue) == 0
    offer(queue, "/b", digest=2)
    assert encoded(queue) == []
    offer(queue, "/b", digest=3)
    assert encoded(queue, passages_digest=1) == ["/b"]
    offer(queue, "/a")
    assert encoded(queue, passages_digest=1) == ["/a"]


def test_the_newest_go_first_and_a_full_queue_drops_the_oldest():
    queue, features = EncodingQueue(), bytes(20 * 1024 * 1024)
    for name in "abc":
        offer(queue, name, key=name, features=features)
    assert encoded(queue) == ["c", "b"]
