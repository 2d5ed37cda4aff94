"""Map the common tagsets to Universal POS tags, so that `dog_noun` is one word in every source.

A tag alone does not say what it means: PRP is a pronoun in Penn and a preposition in the BNC. So a file's tags
first vote for their tagset.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

OPEN_CLASSES = ("ADJ", "ADV", "INTJ", "NOUN", "PROPN", "VERB")
CLOSED_CLASSES = ("ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ")
_UPOS = {*OPEN_CLASSES, *CLOSED_CLASSES, "PUNCT", "SYM", "X"}
_LEAST_KNOWN_SHARE = 0.85

# For each tagset and universal tag, the patterns of whole tags. Of tagsets that fit equally well, the first wins.
_TAGSETS = {
    "Universal": {  # with the first version's, and the classes' English names
        "ADJ": "adjective",
        "ADV": "adverb",
        "ADP": "preposition",
        "CCONJ": "conj conjunction",
        "PRON": "pronoun",
        "DET": "determiner article",
        "PART": "prt",
        "PUNCT": "pu punc punctuation",
    },
    "Penn": {  # with TreeTagger's and OntoNotes' additions
        "NOUN": "nns?",
        "PROPN": "nnps? nps?",
        "ADJ": "jj[rs]? afx",
        "ADV": "rb[rs]? wrb",
        "VERB": "v[bhv][dgnpz]?",
        "AUX": "md",
        "ADP": "in rp",
        "CCONJ": "cc",
        "SCONJ": "in/that",
        "PRON": r"prp\$? pp[$z]? wp[$z]? ex",
        "DET": "[pw]?dt",
        "PART": "to pos",
        "NUM": "cd",
        "INTJ": "uh",
        "PUNCT": "sent hyph nfp -?[lr][rsc]b-?",
        "X": "fw ls gw add xx",
    },
    "CLAWS7": {
        "NOUN": "nn[12]? nn[ab] nn[lt][12] nn[ou][12]? nd1",
        "PROPN": "np[12]? np[dm][12]",
        "ADJ": "jj[rt]? jk md",
        "ADV": "r[alt] rex r[gr](q|qv|r|t)?",
        "VERB": "vb([0gimnrz]|d[rz]) v[dhv][0dginz] vv[gn]k",
        "AUX": "vmk?",
        "ADP": "i[fiow] rpk?",
        "CCONJ": "ccb?",
        "SCONJ": "cs[antw]? bcl",
        "PRON": "appge ex pn1? pnq[osv] pnx1 ppge pph1 pp[hi][os][12] ppx[12] ppy",
        "DET": "at1? da[12rt]? db2? dd[12]? ddq(ge|v)?",
        "PART": "to ge xx",
        "NUM": "mc([12]|ge|mc)? mf",
        "INTJ": "uh",
        "PUNCT": "y y(bl|br|col|com|dsh|ex|lip|que|quo|scol|stp)",
        "X": "f[ouw] zz[12]? null",
    },
    "CLAWS5": {  # the BNC's, with its coarse word classes
        "NOUN": "nn[012] subst",
        "PROPN": "np0",
        "ADJ": "aj[0cs] ord",
        "ADV": "av[0q]",
        "VERB": "v[bdhv][bdginz]",
        "AUX": "vm0",
        "ADP": "pr[fp] avp prep",
        "CCONJ": "cjc conj",
        "SCONJ": "cj[st]",
        "PRON": "pn[ipqx] dps ex0",
        "DET": "at0 dt[0q] art",
        "PART": "to0 xx0 pos",
        "NUM": "crd",
        "INTJ": "itj interj",
        "PUNCT": "pu[lnqr] stop",
        "X": "unc zz0",
    },
    "STTS": {
        "NOUN": "nn nn[ai]",
        "PROPN": "ne nne",
        "ADJ": "adj[ad]",
        "ADV": "pav proav prop pwav",
        "VERB": "vv(fin|imp|inf|izu|pp)",
        "AUX": "v[am](fin|imp|inf|pp)",
        "ADP": "appr(art)? appo apzr ptkvz",
        "CCONJ": "kon kokom",
        "SCONJ": "kou[is]",
        "PRON": "pper prf p(d|i|pos|rel|w)s",
        "DET": "art p(d|i|id|pos|rel|w)at",
        "PART": "ptk(a|ant|neg|zu)",
        "NUM": "card",
        "INTJ": "itj",
        "X": "fm xy trunc",
    },
    "NKJP": {  # Polish, with Morfeusz 2's additions
        "NOUN": "subst depr ger",
        "ADJ": "adj[acp] pact ppas",
        "ADV": "pacta",
        "VERB": "fin praet impt imps inf pcon pant winien pred cond",
        "AUX": "bedzie aglt",
        "ADP": "prep",
        "CCONJ": "conj",
        "SCONJ": "comp",
        "PRON": "siebie ppron(12|3)",
        "PART": "qub",
        "NUM": "numcol numcomp dig romandig",
        "INTJ": "interj",
        "PUNCT": "interp",
        "X": "brev burk frag ign xxx xxs emo",
    },
    "SUC": {  # Swedish
        "NOUN": "nn",
        "PROPN": "pm",
        "ADJ": "jj pc ro",
        "ADV": "ab ha",
        "VERB": "vb",
        "ADP": "pp pl",
        "CCONJ": "kn",
        "SCONJ": "sn",
        "PRON": "pn hp hs ps",
        "DET": "dt hd",
        "PART": "ie",
        "NUM": "rg",
        "INTJ": "in",
        "PUNCT": "mad mid pad",
        "X": "uo",
    },
    "Turku": {"NOUN": "n", "VERB": "v", "ADJ": "a", "CCONJ": "c", "INTJ": "interj", "X": "foreign symb"},  # Finnish
}


@lru_cache(maxsize=50_000)
def to_upos(tag: str, tagset: str) -> str | None:
    """The universal tag, or None if the tagset lacks this one."""
    if not any(map(str.isalnum, tag)):
        return "PUNCT"
    whole = tag.lower()
    # Features follow the word class, and so do the other choices of a tagger in doubt.
    first = re.split(r"[-:._@% ]", whole.strip("-"))[0]
    if first.upper() in _UPOS:
        return first.upper()
    spellings = [whole, first]
    if tagset == "CLAWS7":  # two more digits number the words of an idiom
        spellings.append(re.sub(r"[2-9][1-9]$", "", first))
    for upos, patterns in _TAGSETS[tagset].items():
        if any(re.fullmatch(patterns.replace(" ", "|"), spelling) for spelling in spellings):
            return upos
    return None


def universal_tags(tags: Sequence[str | None], lemmas: Sequence[str], tagset: str) -> list[str | None]:
    mapped = {tag: to_upos(tag, tagset) or "X" for tag in set(tags) if tag}
    found = [mapped.get(tag or "") for tag in tags]
    if tagset != "NKJP":
        return found
    # NKJP has no tag for proper nouns, but gives them capitalised lemmas.
    return ["PROPN" if tag == "NOUN" and lemma[:1].isupper() else tag for tag, lemma in zip(found, lemmas, strict=True)]


class TagVotes:
    """The tags of one file so far."""

    def __init__(self) -> None:
        self._known: Counter[str] = Counter()  # by tagset
        self.counts: Counter[str] = Counter()

    def add(self, tags: Iterable[str | None]) -> None:
        for tag, count in Counter(tags).items():
            if tag and any(map(str.isalnum, tag)):
                self.counts[tag] += count
                self._known.update({tagset: count for tagset in _TAGSETS if to_upos(tag, tagset)})

    @property
    def tagset(self) -> str | None:
        """None for a tagset that we do not know."""
        best = max(_TAGSETS, key=self._known.__getitem__)
        return best if self._known[best] >= _LEAST_KNOWN_SHARE * self.counts.total() else None

    @property
    def examples(self) -> str:
        return ", ".join(tag[:20] for tag, _ in self.counts.most_common(4))

    @property
    def are_no_tags(self) -> bool:
        """Whether they look like words, numbers or features. Tags of other tagsets have capitals or digits."""
        if self.tagset:
            return False
        others = sum(
            count
            for tag, count in self.counts.items()
            if tag.isdecimal() or "=" in tag or (tag.islower() and not any(map(str.isdecimal, tag)))
        )
        return 2 * others > self.counts.total()
