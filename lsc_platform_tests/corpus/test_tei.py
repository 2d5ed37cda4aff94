import pytest

from lsc_platform.corpus.dates import parse_year
from lsc_platform.corpus.typography import plain_spelling
from lsc_platform_tests.support.formats import read, sentences_of, tei


def bibl(date, kind=""):
    return f'<bibl type="{kind}"><date>{date}</date></bibl>'


def dating_of(site, source, profile=""):
    text = tei("<p>a</p>", source).replace("</teiHeader>", f"<profileDesc>{profile}</profileDesc></teiHeader>")
    return read("tei", site.write("a.xml", text))[0].dating


SLOT = '<textDesc><timeSlot key="T2"/></textDesc>'
SENT = '<correspDesc><correspAction type="received"><date when="1851"/></correspAction><correspAction type="sent"><date when="1850-12-30"/></correspAction></correspDesc>'  # fmt: skip


@pytest.mark.parametrize(
    ("source", "profile", "year"),
    [
        (bibl(1900, "printSource") + bibl(1850, "firstEdition"), "", 1850),
        (bibl(2019, "digitalSource") + bibl(1900, "printSource"), "", 1900),
        (bibl(2019, "digitalSource"), "", None),
        (f'<bibl type="digitalSource"><date>2012</date>{bibl(1865, "firstEdition")}</bibl>', "", 1865),
        ('<biblFull><publicationStmt><date type="publication">1931</date><date type="firstPublication">1812</date></publicationStmt></biblFull>', "", 1812),
        ("<biblFull><publicationStmt><date>1977</date></publicationStmt><notesStmt><note>Erstdruck in: Monatsschrift 4, S. 1481, Dezember 1784.</note></notesStmt></biblFull>", "", 1784),
        ("<bibl>London, <date>1922</date>. First published in 1859.</bibl>", "", 1859),
        ("<bibl><date>1859</date>. First published online in 2005.</bibl>", "", 1859),
        ("<bibl><author>A (<date>1801</date>)</author><title>The year <date>1066</date></title><date>1850</date></bibl>", "", 1850),
        ('<msDesc><history><origin><origDate notBefore="1410" notAfter="1420"/></origin><acquisition><date>1902</date></acquisition></history></msDesc>', "", 1410),
        (bibl(1987), SENT, 1850),
        (bibl(1987), "<creation>1850</creation>", 1850),
        (bibl(1866, "digitalSource") + bibl(1974, "printSource"), SLOT, 1866),
        (bibl(2010, "digitalSource") + bibl(1974, "printSource"), SLOT, 1860),
        (bibl(1857, "firstEdition"), SLOT, 1857),
        (bibl("[16--?]"), "", None),
        (bibl("[17th century]"), "", None),
        (bibl(1977, "reprint"), "", None),
        (bibl(1987), '<correspDesc><correspAction type="sent"><date>undated</date></correspAction></correspDesc>', None),
        ("<bibl><date>1977</date><note>Reprint of the 1784 ed.</note></bibl>", "", 1784),
        ("<bibl><edition>1st ed.</edition><author>A, 1812-1870</author><date>1850</date></bibl>", "", 1850),
        ("<bibl><date>1650</date><note>First edition.</note><note>Books, 1641-1700.</note></bibl>", "", 1650),
        ("<bibl><date>1860</date><series><date>1820</date></series></bibl>", "", 1860),
        ('<bibl>Translated, <date>1850</date><relatedItem type="original"><bibl><date>1605</date></bibl></relatedItem></bibl>', "", 1850),
        ("<p>Transcribed from the first edition in 2004.</p>", "", None),
        (bibl("4/3/50") + bibl(1850), "", 1850),
    ],
)  # fmt: skip
def test_the_date_is_of_the_writing_or_first_edition(site, source, profile, year):
    dating = dating_of(site, source, profile)
    assert (parse_year(dating.date), dating.fault) == (year, "")


@pytest.mark.parametrize(
    ("source", "profile", "years"),
    [
        (bibl(1850, "firstEdition") + bibl(1950, "firstEdition"), "", ["1850", "1950"]),
        (bibl(1974, "firstEdition"), SLOT, ["1974", "1860-1879"]),
        (bibl(1850), "<creation><date>2005</date></creation>", ["1850", "2005"]),
    ],
)
def test_a_header_that_disagrees_with_itself_names_both(site, source, profile, years):
    assert all(year in dating_of(site, source, profile).fault for year in years)


def test_text_and_metadata(site):
    body = '<head>One</head><p>un<hi>der</hi>stand <choice><sic>teh</sic><corr>the</corr></choice> wo\n <lb break="no"/>rd</p><lg><l>a</l><l>b</l></lg>'
    (document,) = read("tei", site.write("a.xml", tei(body)))
    assert (document.text, document.metadata) == ("One\n\nunderstand the word\n\na b", {"author": "A"})


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("govern-<lb/>ment", "government"),
        ('govern-<lb break="no"/>\n ment', "government"),
        ("govern¬<lb/>\n<fw>ment</fw><lb/><pb/>\nment", "government"),
        ("govern-<pb/>ment well-<lb/>known", "government well-known"),
        ('govern<g ref="char:EOLhyphen"/>ment', "government"),
        ('govern<pc force="weak">-</pc><lb/>ment', "government"),
        ("govern<pb/>ment of<lb/>men", "government of men"),
        ("<app><lem>good</lem><rdg>goode</rdg></app> <app><rdg>men</rdg><rdg>man</rdg><wit>A</wit></app>", "good men"),
        ("<choice><abbr>wt</abbr><expan>with</expan></choice> <choice><unclear>us</unclear><unclear>as</unclear></choice>", "with us"),
        ('b<gap extent="1 letter"><desc>•</desc></gap>ead or <gap extent="2 letters"/>eese', "* or *"),
        ('his<gap extent="1 word"/>horse ate b<gap/>ead', "his horse ate *"),
        ("one<note>A note.</note>two<q>three</q>four <name>Goethe</name>s", "one two three four Goethes"),
        ("<app>\n<rdg>bad</rdg>\n<lem>good</lem>\n</app> wor<subst>\n<del>k</del>\n<add>d</add>\n</subst>s", "good words"),
        ("<choice><sic>only</sic></choice> end<fw>12</fw>start <bibl>A</bibl><bibl>B</bibl>", "only end start A B"),
        ("<forename>Ann</forename><surname>Lee</surname>", "Ann Lee"),
        ("<opener><dateline>York</dateline><salute>Sir</salute></opener><table><row><cell>a</cell></row></table><signed>b</signed>", "York Sir a b"),
    ],
)  # fmt: skip
def test_markup_within_and_between_words(site, body, words):
    (document,) = read("tei", site.write("a.xml", tei(f"<div>{body}</div>")))
    assert plain_spelling(document.text, "en").split() == words.split()


@pytest.mark.parametrize("speech", ["Opened", '<s><w lemma="open" pos="VERB">Opened</w></s>'])
def test_the_editors_headings_in_a_sitting_are_no_speech(site, speech):
    (document,) = read("tei", site.write("a.xml", tei(f"<head>AGENDA</head><u><seg>{speech}</seg></u>")))
    assert document.text.split() == ["Opened"]
    assert not document.tokens or sentences_of(document) == [[("Opened", "open", "VERB")]]


def test_the_bncs_lemmas_and_tags(site):
    body = '<s><w c5="PRP" hw="in" pos="PREP">in </w><w c5="NP0" hw="london" pos="SUBST">London</w></s>'
    (document,) = read("tei", site.write("a.xml", tei(body)))
    assert sentences_of(document) == [[("in", "in", "ADP"), ("London", "london", "PROPN")]]


def test_tokens_without_lemmas_are_said_to_have_none(site):
    assert "no lemmas" in read("tei", site.write("a.xml", tei("<p><w>dogs</w></p>")))[0].annotation_fault


def test_a_tei_corpus_holds_several_documents(site):
    path = site.write("a.xml", f"<teiCorpus>{tei('<p>a</p>')}{tei('<p>b</p>', bibl(1900))}</teiCorpus>")
    assert [(each.text, each.date) for each in read("tei", path)] == [("a", "1851-1853"), ("b", "1900")]
