"""Moving a tokeniser with ids to another family's files, with the same ids.

Each `to_…` module has a `convert`, which raises BpeError if the ids can't be kept, and otherwise
warns of all that the new files lack. From the top down:

to_huggingface, to_tiktoken, to_sentencepiece, to_vocab_merges
piece_steps     SentencePiece's normalizer and decoder, as steps of `tokenizer.json`
last_merges     the merges that a model really makes, by which two models are proved equal
probes          a last check, on texts, before anything is written
"""
