"""Writing a shrunk tokeniser and its map of ids, once they have been checked."""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bpelab.analysis.pruning.setting import Setting
from bpelab.analysis.pruning.tuner import IdTuner
from bpelab.analysis.unit_graph import Ints
from bpelab.corpus.text_counts import TextCounts, id_counts
from bpelab.encoding.ids.readings import reading_of
from bpelab.errors import BpeError
from bpelab.formats.saving.destination import ID_MAP_NAME, check_file
from bpelab.formats.saving.forms import names_folder
from bpelab.formats.saving.output import Output, Written
from bpelab.formats.saving.side_file import SideFile, name_in_folder
from bpelab.io.overwrite import refuse_overwriting, refuse_shared_outputs
from bpelab.io.stream import Progress
from bpelab.schemes.pipeline.definition import Pipeline

_OTHER_STEPS = (
    "the lengths shown are for the source's way of cleaning up text, finding special tokens and "
    "splitting words. The new file does that in other steps, so some text may get other tokens: "
    "for its exact length, run `bpelab stats -c NEW_FILE TEXT`"
)


def id_map_file(id_map: Mapping[int, int]) -> bytes:
    """A JSON object from each old id to its new one, in the order of the new."""
    return json.dumps(id_map, indent=0).encode() + b"\n"


def _promised(tuner: IdTuner, counts: Ints, id_map: Mapping[int, int]) -> Counter[int]:
    rows = np.flatnonzero(counts).tolist()
    return Counter({id_map[tuner.table.ids[row]]: int(counts[row]) for row in rows})


def _found(pipeline: Pipeline, text: TextCounts, id_map: Mapping[int, int]) -> Counter[int]:
    added = Counter({id_map[number]: count for number, count in text.added.items()})
    return id_counts(pipeline.model, text._replace(added=added))


def verify(
    tuner: IdTuner,
    setting: Setting,
    pipeline: Pipeline,
    id_map: Mapping[int, int],
    language: int = 0,
    progress: Progress | None = None,
) -> None:
    """Encode the texts' words again, and refuse unless each id has the count that the tuner gave.

    Under the split rule the pipeline is one language's, and only that one's texts are encoded.
    """
    counts = tuner.counts(setting, progress)
    places = [language] if tuner.rule == "split" else range(len(counts))
    for done, place in enumerate(places):
        if progress:
            progress(done, len(places))
        texts = tuner.languages[place].training, tuner.languages[place].held_out
        for text, promised in zip(texts, counts[place], strict=True):
            if text is None or promised is None:
                continue
            found = _found(pipeline, text, id_map)
            if found != _promised(tuner, promised, id_map):
                raise BpeError(
                    f"encoded again, the text has other tokens than were worked out "
                    f"({found.total():,} against {promised.sum():,}), so nothing was written"
                )


def check_id_map_path(path: str, output: Output) -> None:
    """Refuse a place at which the map of ids can't be written."""
    if names_folder(path):
        raise BpeError("this is a folder, and the map of ids is one file: name it", path)
    refuse_overwriting([path], output.inputs)
    refuse_shared_outputs([output.destination, path])
    if not name_in_folder(path, output):
        check_file(path, output.form)


def write_pruned(
    tuner: IdTuner,
    setting: Setting,
    output: Output,
    id_map_path: str | None = None,
    language: int = 0,
    progress: Progress | None = None,
) -> Written:
    """Check the tokeniser's files by encoding with them, and write them.

    A folder always gets the map of ids. It is also written to `id_map_path`, if there is one.
    """
    if id_map_path is not None:
        check_id_map_path(id_map_path, output)
    pipeline, id_map = tuner.result(setting, language)
    draft = output.draft(pipeline, id_map)
    verify(tuner, setting, draft.pipeline, id_map, language, progress)
    if reading_of(draft.pipeline) != reading_of(pipeline):
        draft = replace(draft, notes=(*draft.notes, _OTHER_STEPS))
    data = id_map_file(id_map)
    beside = {ID_MAP_NAME: data} if output.is_folder else {}
    with SideFile(id_map_path, output) as side_file:
        return side_file.write_with(draft, data, beside)
