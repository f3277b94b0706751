"""Learning with subword-nmt's messages, which scripts read from its standard error."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from bpelab.codes import Codes
from bpelab.errors import warn
from bpelab.io.stream import Progress
from bpelab.training.learner import Learning
from bpelab.training.plan import LearningPlan
from bpelab.words import looks_unspaced

if TYPE_CHECKING:
    from bpelab.training.languages import Standing

UNSPACED_HINT = (
    "most of the text is in very long words. BPE here works inside words, so Chinese, Japanese "
    "or Thai text is usually split into words first"
)


def learn_with_log(
    plan: LearningPlan,
    base: Codes,
    symbols: int,
    min_frequency: int,
    *,
    total_symbols: bool,
    verbose: bool,
    say: Callable[[str], None],
    progress: Progress | None = None,
    is_text: bool = True,
    say_standing: Callable[["Standing"], None] | None = None,
) -> Codes:
    """Learn on from `base`, and `say` what subword-nmt would.

    `is_text` is False for an input that is known to be something else, such as CSV.
    """
    words = plan.words
    if not words:
        warn("the input has no words, so no merges are learned")
    elif is_text and looks_unspaced(words):
        warn(UNSPACED_HINT)
    learning = Learning(plan, min_frequency, base)
    if total_symbols:
        letters = learning.letters()
        final = sum(map(learning.alphabet.ends_word, letters))
        say(f"Number of word-internal characters: {len(letters) - final}")
        say(f"Number of word-final characters: {final}")
        say(f"Reducing number of merge operations by {len(letters) + len(base)}")
        symbols -= len(letters) + len(base)
        if symbols <= 0:
            warn("the characters alone use up the total number of symbols: no merges are learned")
    done = 0
    for merges in learning.run(symbols):
        if verbose:
            for rank, (left, right, count) in enumerate(merges, len(base) + done):
                say(f"pair {rank}: {left} {right} -> {left}{right} (frequency {count})")
        done += len(merges)
        if progress:
            progress(done, symbols)
    if words and done < symbols:
        say(f"no pair has frequency >= {max(min_frequency, 1)}. Stopping")
        if min_frequency > 1:
            cause = f"the remaining pairs are rarer than --min-frequency {min_frequency}"
        else:
            cause = "every word is one symbol"
        say(f"learned {done:,} of {symbols:,} merges: {cause}")
    if say_standing:
        say_standing(learning.standing())
    return learning.finish()
