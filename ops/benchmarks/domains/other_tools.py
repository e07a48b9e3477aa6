"""General text clusterers, given the words that Formgrove extracts."""

from collections import Counter
from collections.abc import Hashable

from river.cluster import TextClust
from sklearn.cluster import KMeans
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.pipeline import make_pipeline

from formgrove.models.source import Source
from ops.benchmarks.domains.crawls import Crawl


def k_means(crawl: Crawl, seed: int) -> list[Hashable]:
    clusterer = KMeans(crawl.n_topics, n_init=10, random_state=seed)
    weights = DictVectorizer(sparse=False), TfidfTransformer(sublinear_tf=True)
    return list(make_pipeline(*weights, clusterer).fit_predict([*map(_words, crawl.sources)]))


def text_clust(crawl: Crawl, seed: int) -> list[Hashable]:
    """Learn from a shuffled stream, with no forgetting, then assign to macro-clusters."""
    bags = [_words(source) for source in crawl.sources]
    model = TextClust(num_macro=crawl.n_topics, auto_r=True, fading_factor=0, term_fading=False)
    for at in crawl.shuffled(seed):
        model.learn_one(bags[at])
    # Asking for each source's macro-cluster would make river find them all again each time.
    micro_clusters = [model.predict_one(bag) for bag in bags]
    model.update_macro_clusters()
    return [model.micro_to_macro.get(micro) for micro in micro_clusters]


def _words(source: Source) -> Counter[str]:
    """The page's text includes the form's."""
    words: Counter[str] = Counter()
    for counts in source.page.values():
        words.update(counts)
    return words
