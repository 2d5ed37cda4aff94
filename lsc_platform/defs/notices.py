"""Files of the user's that they would expect to count, and that do not."""

from pathlib import Path

from lsc_platform.defs.planner import Planner
from lsc_platform.files.finding import visible_files
from lsc_platform.store.results_folder import edited_copies
from lsc_platform.study.loading import study_files


def notices(planner: Planner) -> list[str]:
    name = planner.study.name
    unread = [
        f"Nothing reads {path}. In annotations/{name}/, name a table words, senses, variants, etymology or cognates "
        '(.csv or .xlsx), or put "wic" in its name; it counts if the study has that step.'
        for path in _unread_annotations(planner)
    ]
    edited = [
        f"A result file was edited or damaged, and is kept as {path}. Move it out of results/; "
        f"a filled sheet counts once it is in annotations/{name}/."
        for path in edited_copies(planner.folder.results(name))
    ]
    if planner.afresh() is not planner:
        edited.append(f"The study file changed during the run. Run again: lsc run {name}")
    return unread + edited


def _unread_annotations(planner: Planner) -> list[Path]:
    """Those in this study's folder, and those in no study's, as after renaming one."""
    if any(observation.obstacle for observation in planner.observations.values()):
        return []  # a source that cannot be looked at does not tell its files
    root, others = planner.folder.annotations(""), study_files(planner.folder).keys() - {planner.study.name}
    read = {path for observation in planner.observations.values() for path in observation.annotations}
    return sorted(
        path for path in visible_files(root) if path.relative_to(root).parts[0] not in others and path not in read
    )
