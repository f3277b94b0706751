"""The writers' quick ways give the bytes that the plain ways do."""

import json

from bpelab.formats.tokenizers.protobuf_fields import message
from bpelab.formats.writers import huggingface, sentencepiece
from bpelab.schemes.pipeline.definition import Pipeline
from bpelab.schemes.pipeline.models import MergeModel
from bpelab.schemes.trainers.sentencepiece import PieceTrainer
from bpelab.words import WordCounts


def test_a_tokenizer_json_is_laid_out_as_the_json_module_does_it():
    letters = [*map(chr, range(0x180)), "\u2028", "\ufeff", "😀", '\\"', "[]", "{ }", ",:"]
    for tokens in (letters, []):
        vocab = {token: number for number, token in enumerate(tokens)}
        data = huggingface.render(Pipeline(MergeModel(vocab, tuple((t, t) for t in tokens))))
        document = json.loads(data)
        assert document["model"]["vocab"] == vocab
        assert data == json.dumps(document, indent=2, ensure_ascii=False).encode()


def test_pieces_of_any_length_are_stored_as_protobuf_messages():
    trainer = PieceTrainer(normalization_rule_name="identity")
    pipeline = trainer.start(WordCounts()).pipeline([("é", "a" * size) for size in range(140)])
    kinds = {"normal": [], "unknown": [(3, 2)], "control": [(3, 3)]}
    pieces = [[(1, p.text), (2, p.score), *kinds[p.kind]] for p in pipeline.model.pieces]
    expected = message((1, message(fields)) for fields in pieces)
    assert sentencepiece.render(pipeline).startswith(expected)
