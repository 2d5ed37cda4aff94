"""The same small document, written in every format."""

from itertools import groupby

from lsc_platform.corpus.readers import READERS
from lsc_platform.study.schema import Source

SENTENCES = [
    [("Żółte", "żółty", "ADJ"), ("psy", "pies", "NOUN"), ("śpią", "spać", "VERB"), (".", ".", "PUNCT")],
    [("Koty", "kot", "NOUN"), ("null", "null", "NOUN"), ("!", "!", "PUNCT")],
]
TEXT = "Żółte psy śpią. Koty null!"
NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'


def tei(body, source='<bibl type="firstEdition"><date>1851-1853</date></bibl>', doctype=""):
    header = f"<teiHeader><fileDesc><titleStmt><author>A</author></titleStmt><sourceDesc>{source}</sourceDesc></fileDesc></teiHeader>"
    return f"{doctype}<TEI {NAMESPACE}>{header}<text><front><p>Preface</p></front><body>{body}</body></text></TEI>"


def sitting_text(*divisions):
    body = "".join(
        "<div>" + "".join(f'<u who="#{who}">{text}</u>' for who, text in each) + "</div>" for each in divisions
    )
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="PPC_header.xml"/>'
    return f"<teiCorpus {NAMESPACE}>{include}<TEI><text><body>{body}</body></text></TEI></teiCorpus>"


def sitting_header(date):
    return f"<teiHeader {NAMESPACE}><fileDesc><sourceDesc><bibl><date>{date}</date></bibl></sourceDesc></fileDesc></teiHeader>"


def ccl(sentences):
    token = '<tok><orth>{}</orth><lex><base>wrong</base><ctag>adv</ctag></lex><lex disamb="1"><base>{}</base><ctag>{}</ctag></lex></tok>'
    return f"<chunkList><chunk>{_each(sentences, token, '<sentence>{}</sentence>')}</chunk></chunkList>"


def nkjp(sentences):
    reading = '<fs type="lex"><f name="base"><string>{}</string></f><f name="ctag"><symbol value="{}"/></f><f name="msd"><symbol value="" xml:id="{}"/></f></fs>'  # fmt: skip
    body = "".join(
        "<s>"
        + "".join(
            f'<seg><fs type="morph"><f name="orth"><string>{form}</string></f><f name="interps">'
            f"{reading.format('wrong', 'adv', f'a{number}-{place}')}{reading.format(lemma, tag, f'b{number}-{place}')}</f>"
            f'<f name="disamb"><fs><f name="choice" fVal="#b{number}-{place}"/></fs></f></fs></seg>'
            for place, (form, lemma, tag) in enumerate(sentence)
        )
        + "</s>"
        for number, sentence in enumerate(sentences)
    )
    return f"<teiCorpus {NAMESPACE}><TEI><text><body><p>{body}</p></body></text></TEI></teiCorpus>"


def _each(sentences, token, around):
    return "".join(around.format("".join(token.format(*each) for each in sentence)) for sentence in sentences)


_SITTING = {"text_structure.xml": sitting_text([("a", TEXT)]), "header.xml": sitting_header("1851-02-03")}
# Each sample's format and files; the first file is the one to read.
PLAIN = {
    "text": ("text", {"1851.txt": TEXT}),
    "table": ("table", {"a.csv": f"date,text\n1851,{TEXT}"}),
    "tei": ("tei", {"a.xml": tei("<p>Żółte <hi>psy</hi><note>A note.</note> śpią.\n   Koty null!</p>")}),
    "ppc": ("ppc", _SITTING),
}
ANNOTATED = {
    "conllu": (
        "conllu",
        {
            "a.conllu": "# newdoc id = a\n# date = 1851\n"
            + _each(SENTENCES, "1\t{}\t{}\t{}\t_\t_\t0\t_\t_\t_\n", "{}\n")
        },
    ),
    "vertical": (
        "vertical",
        {"a.vrt": '<doc year="1851">\n' + _each(SENTENCES, "{}\t{}\t{}\n", "<s>\n{}</s>\n") + "</doc>\n"},
    ),
    "annotated tei": (
        "tei",
        {"a.xml": tei(_each(SENTENCES, '<w lemma="{1}" pos="{2}">{0}</w>\n', "<s>{}</s>"))},
    ),
    "lines": ("lines", {"1851.txt": _each(SENTENCES, "{1} ", "{}\n")}),
    "ppc with ccl": ("ppc", _SITTING | {"anno.ccl": ccl(SENTENCES)}),
    "ppc with nkjp": ("ppc", _SITTING | {"ann_morphosyntax.xml": nkjp(SENTENCES)}),
}


def read(kind, path, **settings):
    return list(READERS[kind](path, Source(format=kind, path=str(path), **settings)))


def sentences_of(document):
    """Each sentence as (form, lemma, POS), the form taken from the text by its offsets."""
    tokens = zip(*vars(document.tokens).values(), strict=True)
    return [
        [(document.text[start:end], lemma, pos) for _, start, end, lemma, pos in group]
        for _, group in groupby(tokens, lambda token: token[0])
    ]
