"""The study file. docs/study-file.md describes each key."""

import codecs
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    model_validator,
)

from lsc_platform.study.name_patterns import compile_pattern
from lsc_platform.study.periods import canonical, expand_steps, in_order, parse_span

Format = Literal["tei", "text", "table", "ppc", "conllu", "vertical", "lines"]
SENSE, WEIGHTS_SUFFIX = "sense", ".safetensors"
MAX_GROUPS = 12
POS_COLUMNS = ("upos", "pos", "tag", "xpos")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _period_labels(value: Any) -> Any:
    return expand_steps(value) if isinstance(value, str) else value


def _known_encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise ValueError(f'"{name}" is no known encoding; try "cp1252", "cp1250" or "utf-16"') from None


def _years(label: str) -> str:
    if parse_span(label) is None:
        raise ValueError('give years like "1919-1961"')
    return label


def _language_code(code: str) -> str:
    if not re.fullmatch(r"[a-z]{2,3}(_[a-z0-9]+)?", code):
        raise ValueError('use a lower-case ISO 639 code such as "en", or "en_gb" for a second corpus')
    return code


def _is_sense(model: str) -> bool:
    return model == SENSE or model.endswith(WEIGHTS_SUFFIX)


def _name_pattern(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


PeriodLabel = Annotated[str, AfterValidator(canonical)]
Values = Annotated[list[str], BeforeValidator(_listed)]
Share = Annotated[float, Field(ge=0, le=1)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Source(Settings):
    format: Format
    path: str
    period: PeriodLabel | None = None
    years: Annotated[str, AfterValidator(_years)] | None = None
    where: dict[str, Values] = {}
    metadata: str | None = None
    join_on: Values | None = None
    name_pattern: Annotated[str, AfterValidator(_name_pattern)] | None = None
    file_column: str | None = None
    date_column: str | None = None
    date_from: Literal["document", "name", "folder"] | None = None
    text_column: str = "text"
    columns: list[str] | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"

    @property
    def has_pos(self) -> bool:
        return self.format != "lines" and (self.columns is None or bool(set(self.columns) & set(POS_COLUMNS)))

    @property
    def own_date_key(self) -> str | None:
        """With a metadata table, `date_column` is one of that table's."""
        return None if self.table_of_files else self.date_column

    @property
    def table_of_files(self) -> str | None:
        """The metadata table, if its rows name files and are not joined on other columns."""
        return None if self.join_on else self.metadata

    @model_validator(mode="after")
    def _a_join_has_a_table(self) -> Self:
        if self.join_on and not self.metadata:
            raise ValueError("join_on names columns of a table; give its path as metadata")
        return self


class Language(Settings):
    sources: Annotated[list[Source], Field(min_length=1)]
    annotator: str = "lookup"
    fallback_annotator: str | None = None
    author_column: str | None = None

    @property
    def annotator_in_use(self) -> str | None:
        """The one that is run on the text, if any is."""
        return self.fallback_annotator if self.annotator == "source" else self.annotator

    @property
    def has_pos(self) -> bool:
        annotators = {self.annotator, self.fallback_annotator or self.annotator}
        if any(name == "lookup" or name.startswith("blank:") for name in annotators):
            return False
        return self.annotator != "source" or all(source.has_pos for source in self.sources)

    @model_validator(mode="after")
    def _fallback_follows_source(self) -> Self:
        if self.fallback_annotator and (self.annotator != "source" or self.fallback_annotator == "source"):
            raise ValueError('fallback_annotator names a pipeline or "lookup", beside annotator = "source"')
        return self


class Download(Settings):
    url: str
    path: str
    sha256: str | None = None
    unpack: bool = True


class Sgns(Settings):
    trainer: Literal["numba", "gensim"] = "numba"
    dimensions: Annotated[int, Field(ge=2, le=2048)] = 300
    window: Annotated[int, Field(ge=1, le=100)] = 10
    min_count: PositiveInt = 5
    epochs: PositiveInt = 5
    negatives: Annotated[int, Field(ge=1, le=100)] = 5
    sample: Annotated[float, Field(ge=0, lt=1)] = 1e-3


class Neighbours(Settings):
    count: PositiveInt = 10
    same_pos: bool = False
    min_count: PositiveInt = 20


class Contextual(Settings):
    model: str = "xl-lexeme"
    layer: PositiveInt | None = None
    precision: Literal["auto", "full"] = "auto"
    usages: Annotated[int, Field(ge=2, le=1000)] = 25
    min_count: PositiveInt = 25
    skip_most_frequent: NonNegativeInt = 2000
    max_words: PositiveInt | None = None
    targets: list[str] | str | None = None
    leaders: Annotated[float, Field(gt=0, le=1)] = 0.06

    @property
    def is_sense(self) -> bool:
        return _is_sense(self.model)

    @property
    def screens(self) -> bool:
        """Whether all words get a small sample first, and only the leaders a large one."""
        return self.is_sense and self.targets is None

    @model_validator(mode="before")
    @classmethod
    def _sense_has_its_own_defaults(cls, given: Any) -> Any:
        if isinstance(given, dict) and _is_sense(str(given.get("model"))):
            return {"usages": 100, "min_count": 20, "skip_most_frequent": 0} | given
        return given

    @model_validator(mode="after")
    def _sense_has_one_layer(self) -> Self:
        if self.is_sense and self.layer:
            raise ValueError("layer: a sense encoder is trained for one layer; remove this key")
        return self


class Wic(Settings):
    top: PositiveInt = 50
    pairs: PositiveInt = 10
    annotators: Annotated[int, Field(ge=1, le=20)] = 2
    threshold: Annotated[float, Field(gt=0, lt=2)] = 0.5


class Controls(Settings):
    shuffles: NonNegativeInt = 5
    seeds: PositiveInt = 3
    shuffle_by: str | None = None
    within: str | None = None
    min_count: PositiveInt = 20

    @model_validator(mode="after")
    def _shuffles_give_a_variance(self) -> Self:
        if self.shuffles == 1:
            raise ValueError("one shuffle has no spread; set shuffles to 2 or more, or 0 for no controls")
        if self.within and not self.shuffles:
            raise ValueError("within is part of the controls; set shuffles to 2 or more, or remove it")
        return self


class Timeline(Settings):
    leaders: NonNegativeInt = 100
    words: Values = []
    usages: Annotated[int, Field(ge=20, le=2000)] | None = None
    by: Literal["year", "decade"] | None = None
    other_years: bool = True


class Groups(Settings):
    by: str
    values: Annotated[Values, Field(min_length=1, max_length=MAX_GROUPS)] | None = None


class Lists(Settings):
    content_words: PositiveInt = 500
    all_words: PositiveInt = 1000
    document_share: Share = 0.6


class Etymology(Settings):
    language: str = "en"
    origin: str = "Latin"
    native: list[str] = ["Proto-Germanic", "Proto-West Germanic", "Old Norse"]
    table: str | None = None
    labelled: str | None = None
    cognates: str | None = None


class Gold(Settings):
    words: str | None = None
    language: str | None = None
    dwug: str | None = None
    wic: str | None = None


class Tuning(Settings):
    dimensions: Annotated[list[Annotated[int, Field(ge=2, le=2048)]], Field(min_length=1)] = [100, 200, 300]
    windows: Annotated[list[Annotated[int, Field(ge=1, le=100)]], Field(min_length=1)] = [2, 3, 5, 10]
    min_counts: Annotated[list[PositiveInt], Field(min_length=1)] = [2, 3, 5, 10]
    best: PositiveInt = 3
    repeats: PositiveInt = 5


class Study(Settings):
    name: str
    description: str = ""
    periods: Annotated[list[PeriodLabel], BeforeValidator(_period_labels), AfterValidator(in_order)]
    languages: Annotated[dict[Annotated[str, AfterValidator(_language_code)], Language], Field(min_length=1)]
    words: Literal["lemma_pos", "lemma"] = "lemma_pos"
    phrases: list[str] | str = []
    repeats: Literal["once", "all"] = "once"
    seed: NonNegativeInt = 1
    schedule: str = "0 3 * * *"
    downloads: list[Download] = []
    sgns: Sgns | None = None
    neighbours: Neighbours = Neighbours()
    contextual: Contextual | None = None
    wic: Wic = Wic()
    controls: Controls = Controls()
    timeline: Timeline = Timeline()
    groups: Groups | None = None
    lists: Lists = Lists()
    etymology: Etymology | None = None
    gold: Gold = Gold()
    tuning: Tuning | None = None

    @property
    def gold_language(self) -> str:
        return self.gold.language or next(iter(self.languages))

    @model_validator(mode="after")
    def _sources_name_known_periods(self) -> Self:
        for code, language in self.languages.items():
            for number, source in enumerate(language.sources):
                if source.period is not None and source.period not in self.periods:
                    key = f"languages.{code}.sources.{number}.period"
                    raise ValueError(f"{key}: use one of the periods: {', '.join(self.periods)}")
            assigned = {source.period for source in language.sources}
            for period in self.periods:
                if parse_span(period) is None and period not in assigned:
                    raise ValueError(f'periods: "{period}" has no years; give a source of {code} period = "{period}"')
        return self

    @model_validator(mode="after")
    def _tables_have_what_they_need(self) -> Self:
        named = {"gold.language": self.gold.language}
        if self.etymology:
            named["etymology.language"] = self.etymology.language
        for key, code in named.items():
            if code is not None and code not in self.languages:
                raise ValueError(f"{key}: use one of the study's languages: {', '.join(self.languages)}")
        if self.tuning and not (self.sgns and self.gold.words):
            raise ValueError("tuning: add an [sgns] table, and a [gold] table with words = ...")
        if self.groups and not (self.sgns or self.contextual):
            raise ValueError("groups: add a route that compares them, [sgns] or [contextual]")
        if (self.gold.dwug or self.gold.wic) and not self.contextual:
            raise ValueError("gold: dwug and wic test an encoder; add a [contextual] table")
        return self
