"""The pairs and the words that the engine lists together."""

from bpelab.engine import Engine, MomentQuery, pairs_and_words

WORDS = {"ab": 5, "cd": 3, "xcd": 1}  # a b: 5; c d: 3 + 1; x c: 1


async def test_the_words_that_hold_the_selected_pair_come_first():
    async with Engine() as engine:
        await engine.load(WORDS, convention="textbook")
        moment = await pairs_and_words(engine, MomentQuery(1, 0, first_word=0, word_count=9))
    assert moment.pairs == [("a", "b", 5), ("c", "d", 4), ("x", "c", 1)]
    assert (moment.selected_pair, moment.words.terms) == (("c", "d"), (3, 1))
    assert [count for count, _ in moment.words.rows] == [3, 1, 5]


async def test_a_selection_made_before_the_last_merge_gives_way_to_the_first_pair():
    async with Engine() as engine:
        await engine.load(WORDS, convention="textbook")
        query = MomentQuery(1, 0, first_word=2, word_count=9)
        await pairs_and_words(engine, query)
        await engine.step()
        moment = await pairs_and_words(engine, query)
    assert (moment.now.cursor, moment.selected) == (1, ("c", "d", 4))
    assert moment.words.rows == ((5, ("ab",)),)
