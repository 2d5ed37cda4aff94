"""What a study takes from outside the store: each is an observable source asset."""

from collections.abc import Callable, Sequence
from pathlib import Path

from lsc_platform.contextual.checkpoints import model_location
from lsc_platform.contextual.settling import study_checkpoint
from lsc_platform.corpus.annotators.availability import annotator_release
from lsc_platform.corpus.manifest import take_manifest
from lsc_platform.defs.recipes import Place, Sighting, SourceRecipe
from lsc_platform.errors import UserError
from lsc_platform.files.finding import annotation_file, filled_wic_sheets
from lsc_platform.files.tables import read_words
from lsc_platform.lexicon.etymology import etymology_table
from lsc_platform.lexicon.merges import phrase_merges, read_variants
from lsc_platform.store.watching import FileState, digests_by_name, file_states, states_under
from lsc_platform.study.languages import base_code
from lsc_platform.study.loading import study_files
from lsc_platform.study.schema import Study

# Every setting that can change what a run without options gives.
RESULT_SETTINGS = [name for name in Study.model_fields if name not in ("schedule", "downloads", "tuning")]


def _look_at(roots: Sequence[Path], place: Place) -> Sighting:
    content, files = [], dict[Path, FileState]()
    for root in roots:
        states = states_under(root, place.folder)
        content.append(digests_by_name(states, root))
        files |= states
    return Sighting(content, files)


def _named_files(name: str, description: str, paths: Callable[[Study], Sequence[object]]) -> SourceRecipe:
    """Files or folders whose paths stand in the study file. A study that names none lacks this source."""

    def roots(place: Place) -> list[Path]:
        return [place.folder.resolve(path) for path in paths(place.study) if isinstance(path, str)]

    return SourceRecipe(
        name,
        description,
        look=lambda place: _look_at(roots(place), place),
        location=roots,
        when=lambda study: any(isinstance(path, str) for path in paths(study)),
        kinds=frozenset({"file"}),
    )


def _decisions(name: str, stem: str, description: str, when: Callable[[Study], object]) -> SourceRecipe:
    """The table `annotations/<study>/<stem>.*`, which the user may or may not have made."""

    def look(place: Place) -> Sighting:
        path = annotation_file(place.annotations, stem)
        return _look_at([path] if path else [], place)

    def location(place: Place) -> list[Path]:
        return [place.annotations / f"{stem}.csv"]

    return SourceRecipe(name, description, look, location, when=when, kinds=frozenset({"csv"}))


def has_scores(study: Study) -> bool:
    return bool(study.sgns or study.contextual)


def has_cognates(study: Study) -> bool:
    return bool(study.etymology) and len(study.languages) > 1


def _look_at_texts(place: Place) -> Sighting:
    manifest = take_manifest(place.study, place.language, place.folder)
    return Sighting(manifest.rows, manifest.states)


def _look_at_annotator(place: Place) -> Sighting:
    name = place.study.languages[place.language].annotator_in_use
    if name is None:
        return Sighting(None)
    location = place.folder.resolve_model(name)
    files = states_under(Path(location), place.folder) if Path(location).is_absolute() else {}
    return Sighting(annotator_release(location, base_code(place.language)), files)


def _look_at_encoder(place: Place) -> Sighting:
    checkpoint = study_checkpoint(place.study, place.folder)
    return Sighting(checkpoint.identity, checkpoint.files(place.folder))


def _encoder_location(place: Place) -> list[Path | str]:
    settings = place.study.contextual
    assert settings
    return [model_location(settings.model, place.folder)]


def _etymology_files(place: Place) -> list[Path]:
    settings = place.study.etymology
    assert settings
    paths = (etymology_table(settings), settings.labelled, settings.cognates)
    return [place.folder.resolve(path) for path in paths if path]


def _look_at_etymologies(place: Place) -> Sighting:
    settings, paths = place.study.etymology, _etymology_files(place)
    if settings and not settings.table and not paths[0].is_file():
        raise UserError(
            f"etymology.table: none is bundled for {settings.language}. Name a table with the columns word, "
            "etymon and language."
        )
    return _look_at(paths, place)


def _look_at_wic_sheets(place: Place) -> Sighting:
    files = file_states(filled_wic_sheets(place.annotations), place.folder, f"wic {place.study.name}")
    sheets = [(path.name, state.digest) for path, state in files.items()]
    return Sighting({"sheets": sheets, "languages": list(place.study.languages) if sheets else []}, files)


def _gold_word_files(place: Place) -> list[Path]:
    root = place.folder.resolve(place.study.gold.words or "")
    return [root / "targets.txt", root / "truth"] if root.is_dir() else [root]


def _look_at_gold_words(place: Place) -> Sighting:
    found = _look_at(_gold_word_files(place), place)
    return Sighting({"language": place.study.gold_language, "files": found.content}, found.files)


def _merge_files(place: Place) -> dict[str, Path]:
    """The lists that may hold phrases, and the table of variants, as far as there are any."""
    study = place.study
    lists = {"phrases": study.phrases, "targets": study.contextual and study.contextual.targets}
    files = {name: place.folder.resolve(path) for name, path in lists.items() if isinstance(path, str)}
    variants = annotation_file(place.annotations, "variants")
    return files | ({"variants": variants} if variants else {})


def _look_at_merges(place: Place) -> Sighting:
    """Its version follows the phrases and variants alone, so that a new target of one word changes no count."""
    study, files = place.study, _merge_files(place)

    def listed(name: str, given: object) -> list[str]:
        return read_words(files[name]) if name in files else given if isinstance(given, list) else []

    states = _look_at(list(files.values()), place).files
    targets = listed("targets", study.contextual and study.contextual.targets)
    phrases = [*listed("phrases", study.phrases), *(target for target in targets if " " in target.strip())]
    variants = read_variants(files["variants"], place.language) if "variants" in files else []
    return Sighting(sorted((dict(phrase_merges(phrases, place.language)) | dict(variants)).items()), states)


def _text_paths(place: Place) -> list[Path]:
    return [place.folder.resolve(source.path) for source in place.study.languages[place.language].sources]


texts = SourceRecipe(
    "texts",
    "The corpus: each language's files, and the tables that date them.",
    _look_at_texts,
    _text_paths,
    by="language",
    kinds=frozenset({"file"}),
)
annotator = SourceRecipe(
    "annotator",
    "The installed release of each language's spaCy pipeline or dictionaries.",
    _look_at_annotator,
    lambda place: [place.study.languages[place.language].annotator_in_use or "source"],
    by="language",
    kinds=frozenset({"python"}),
)
phrases_and_variants = SourceRecipe(
    "phrases_and_variants",
    "Your phrases, the spellings that you merge, and the forms that you keep apart.",
    _look_at_merges,
    lambda place: [place.annotations / "variants.csv"],
    by="language",
    kinds=frozenset({"csv"}),
)
encoder = SourceRecipe(
    "encoder",
    "The contextual model: its revision on the hub or its folder, and the precision that it is run in.",
    _look_at_encoder,
    _encoder_location,
    when=lambda study: study.contextual,
    kinds=frozenset({"huggingface"}),
)
target_list = _named_files(
    "target_list", "Your list of words to encode.", lambda study: [study.contextual and study.contextual.targets]
)
verdicts = _decisions("verdicts", "words", "Your verdicts on words: keep, noise, topic or style.", has_scores)
sense_labels = _decisions(
    "sense_labels", "senses", "The sentences that you have labelled with senses.", lambda study: study.contextual
)
wic_sheets = SourceRecipe(
    "wic_sheets",
    "The Word-in-Context sheets that your annotators have filled in.",
    _look_at_wic_sheets,
    lambda place: [place.annotations],
    when=lambda study: study.contextual,
    kinds=frozenset({"excel"}),
)
etymologies = SourceRecipe(
    "etymologies",
    "The tables of etymologies, labelled origins and cognates.",
    _look_at_etymologies,
    _etymology_files,
    when=lambda study: study.etymology,
    kinds=frozenset({"csv"}),
)
origin_decisions = _decisions(
    "origin_decisions", "etymology", "Your decisions on words' origins.", lambda study: study.etymology
)
cognate_decisions = _decisions("cognate_decisions", "cognates", "Your decisions on proposed cognates.", has_cognates)
gold_words = SourceRecipe(
    "gold_words",
    "Words with gold scores for their change.",
    _look_at_gold_words,
    _gold_word_files,
    when=lambda study: study.gold.words,
    kinds=frozenset({"file"}),
)
dwug_data = _named_files("dwug_data", "A DWUG set: usages, graded change and senses.", lambda study: [study.gold.dwug])
wic_data = _named_files("wic_data", "MCL-WiC: pairs of usages, same or different.", lambda study: [study.gold.wic])
study_file = SourceRecipe(
    "study_file",
    "The study's settings. Its version also changes with every file that they name.",
    lambda place: Sighting(place.study.model_dump(mode="json", include=set(RESULT_SETTINGS))),
    lambda place: [study_files(place.folder).get(place.study.name, "")],
    kinds=frozenset({"toml"}),
    covers_study=True,
)
