"""The few words that set a place apart, from what its reviewers keep saying."""

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.catalog import Catalog
from afield.data.dataset import Dataset
from afield.data.tags import Tags, as_lists
from afield.data.texts import folded
from afield.features.corpus import Corpus, corpus_of
from afield.runtime import threads

WORDS_PER_PLACE = 4
# A word is shown only if this many people used it of the place, so it is nobody's own.
FEWEST_REVIEWERS = 3
_LEAST_LIFT = 3.0
# Nats of surprise. Among thousands of words, less than this is chance.
_LEAST_SURPRISE = 4.0
# A word that tells is often used where it stands out. One such as "friend" is used anywhere.
_LEAST_CONCENTRATION = 0.1
# A word whose reviews are this far under the average, as a share of the scale, is a complaint.
_COMPLAINT = 0.2


def distinctive_words(data: Dataset) -> Tags | None:
    """Up to four words for each place, or None where the reviews have no text.

    They are those that its reviewers use most surprisingly often, apart from complaints and from
    whatever its name, categories or city already say.
    """
    corpus = corpus_of(data)
    if corpus is None:
        return None
    found = standing_out(data, corpus)
    own = pl.lit(_own_words(data.catalog).gather(found["place"]))
    said = own.str.contains(pl.col("stem"), literal=True)
    fresh = found.filter(~said).unique(["place", "stem"], keep="first", maintain_order=True)
    chosen = fresh.group_by("place", maintain_order=True).head(WORDS_PER_PLACE)
    starts = runs.starts_of(np.bincount(chosen["place"], minlength=len(data.catalog)))
    return Tags.of(as_lists(starts, chosen["word"]))


def standing_out(data: Dataset, corpus: Corpus) -> pl.DataFrame:
    """place, word, stem and surprise, with each place's most surprising word first.

    Surprise is the Poisson log-likelihood ratio of how many of the place's reviewers used the
    word, against the word's rate over all reviews.
    """
    ratings = data.histories.ratings[corpus.reviews]
    mood = corpus.word_sums(ratings - ratings.mean()) / np.maximum(corpus.users_of_words, 1)
    fair = mood >= -_COMPLAINT * data.scale.width

    def search(span: tuple[int, int]) -> pl.DataFrame:
        whose, counts = corpus.by_place(*span)
        counts.data[:] = 1
        uses = (whose @ counts).tocoo()
        enough = uses.data >= FEWEST_REVIEWERS
        place, word, seen = uses.row[enough], uses.col[enough], uses.data[enough]
        expected = np.diff(whose.indptr)[place] * corpus.users_of_words[word] / len(corpus)
        surprise = seen * np.log(seen / expected) - seen + expected
        clear = fair[word] & (seen >= _LEAST_LIFT * expected) & (surprise >= _LEAST_SURPRISE)
        columns = {"place": place + span[0], "word": word, "seen": seen, "surprise": surprise}
        return pl.DataFrame(columns).cast({"place": pl.Int32, "word": pl.Int32}).filter(clear)

    found = pl.concat(threads.each(search, corpus.place_spans()))
    uses = corpus.users_of_words[found["word"].to_numpy()]
    found = found.filter(pl.col("seen").sum().over("word") >= _LEAST_CONCENTRATION * uses)
    found = found.sort("place", "surprise", "word", descending=[False, True, False])
    words = corpus.tokens.words.gather(found["word"])
    return found.with_columns(word=words, stem=_stems(words))


def _stems(words: pl.Series) -> pl.Series:
    """Enough of each word to match its plural: "bakery" and "bakeries" are both "baker"."""
    return folded(words).str.replace(r"^(.{3,}?)(ies|es|s|y|e)$", "$1")


def _own_words(catalog: Catalog) -> pl.Series:
    said = catalog.names.series
    for tags in (catalog.labels, catalog.kinds, catalog.cities):
        said = said + tags.lists().list.join("")
    return folded(said)
