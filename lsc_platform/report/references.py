"""The works that a study's methods may cite, as text and as BibTeX."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

_ACL = "Proceedings of the {} Annual Meeting of the Association for Computational Linguistics"
# For each kind of entry, the field that says where it appeared.
_VENUES = {
    "article": "journal",
    "inproceedings": "booktitle",
    "mastersthesis": "school",
    "misc": "howpublished",
}


def in_a_series(items: Iterable[object]) -> str:
    """As in "a, b and c"."""
    *others, last = [str(item) for item in items] or [""]
    return " and ".join(filter(None, [", ".join(others), last]))


@dataclass(frozen=True)
class Reference:
    kind: Literal["article", "inproceedings", "mastersthesis", "misc"]
    authors: tuple[str, ...]  # each as "Family, G."
    year: int
    title: str
    venue: str
    volume: str = ""
    pages: str = ""
    doi: str = ""
    type: str = ""  # of a thesis

    @property
    def names(self) -> str:
        """As a sentence names them."""
        families = [author.partition(",")[0] for author in self.authors]
        return " and ".join(families) if len(families) <= 2 else f"{families[0]} et al."

    def __str__(self) -> str:
        authors = in_a_series(self.authors)
        where = ", ".join(filter(None, [self.type, f"{self.venue} {self.volume}".strip(), self.pages]))
        return f"{authors} ({self.year}). {self.title}. {where}." + (f" https://doi.org/{self.doi}" if self.doi else "")

    def bibtex(self, key: str) -> str:
        fields = {
            "author": " and ".join(author if "," in author else f"{{{author}}}" for author in self.authors),
            "title": f"{{{self.title}}}",
            "year": self.year,
            "type": self.type,
            _VENUES[self.kind]: self.venue,
            "volume": self.volume,
            "pages": self.pages.replace("–", "--"),
            "doi": self.doi,
        }
        lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
        return f"@{self.kind}{{{key}{self.year},\n{lines}}}\n"


REFERENCES = {
    "barbaresi": Reference(
        "misc",
        ("Barbaresi, A.",),
        2021,
        "Simplemma: a simple multilingual lemmatizer for Python",
        "Software",
        doi="10.5281/zenodo.4673264",
    ),
    "benjamini": Reference(
        "article",
        ("Benjamini, Y.", "Hochberg, Y."),
        1995,
        "Controlling the false discovery rate: a practical and powerful approach to multiple testing",
        "Journal of the Royal Statistical Society, Series B",
        volume="57",
        pages="289–300",
    ),
    "betschart": Reference(
        "mastersthesis",
        ("Betschart",),
        2024,
        "Multilingual Semantic Change Detection with Word Embeddings in 19th Century Novels",
        "University of Zurich",
        type="Bachelor's thesis",
    ),
    "cassotti": Reference(
        "inproceedings",
        ("Cassotti, P.", "Siciliani, L.", "de Gemmis, M.", "Semeraro, G.", "Basile, P."),
        2023,
        "XL-LEXEME: WiC pretrained model for cross-lingual LEXical sEMantic changE",
        _ACL.format("61st") + " (Volume 2: Short Papers)",
        pages="1577–1585",
        doi="10.18653/v1/2023.acl-short.135",
    ),
    "conneau": Reference(
        "inproceedings",
        (
            *("Conneau, A.", "Khandelwal, K.", "Goyal, N.", "Chaudhary, V.", "Wenzek, G."),
            *("Guzmán, F.", "Grave, E.", "Ott, M.", "Zettlemoyer, L.", "Stoyanov, V."),
        ),
        2020,
        "Unsupervised cross-lingual representation learning at scale",
        _ACL.format("58th"),
        pages="8440–8451",
    ),
    "hamilton": Reference(
        "inproceedings",
        ("Hamilton, W. L.", "Leskovec, J.", "Jurafsky, D."),
        2016,
        "Diachronic word embeddings reveal statistical laws of semantic change",
        _ACL.format("54th") + " (Volume 1: Long Papers)",
        pages="1489–1501",
        doi="10.18653/v1/P16-1141",
    ),
    "honnibal": Reference(
        "misc",
        ("Honnibal, M.", "Montani, I.", "Van Landeghem, S.", "Boyd, A."),
        2020,
        "spaCy: Industrial-strength natural language processing in Python",
        "Software",
        doi="10.5281/zenodo.1212303",
    ),
    "kutuzov": Reference(
        "inproceedings",
        ("Kutuzov, A.", "Giulianelli, M."),
        2020,
        "UiO-UvA at SemEval-2020 Task 1: Contextualised embeddings for lexical semantic change detection",
        "Proceedings of the Fourteenth Workshop on Semantic Evaluation",
        pages="126–134",
    ),
    "mikolov": Reference(
        "inproceedings",
        ("Mikolov, T.", "Sutskever, I.", "Chen, K.", "Corrado, G.", "Dean, J."),
        2013,
        "Distributed representations of words and phrases and their compositionality",
        "Advances in Neural Information Processing Systems",
        volume="26",
        pages="3111–3119",
    ),
    "platform": Reference("misc", ("The lsc-platform contributors",), 2027, "lsc-platform", "Software"),
    "simes": Reference(
        "article",
        ("Simes, R. J.",),
        1986,
        "An improved Bonferroni procedure for multiple tests of significance",
        "Biometrika",
        volume="73",
        pages="751–754",
    ),
    "slowinska": Reference(
        "mastersthesis",
        ("Słowińska, E.",),
        2024,
        "Exploring Lexical Semantic Change in Polish Using XL-Lexeme: An Analysis of the Parliamentary Corpus "
        "(1919-2023)",
        "Department of Philosophy, Linguistics and Theory of Science, University of Gothenburg",
        type="Master's thesis",
    ),
}
