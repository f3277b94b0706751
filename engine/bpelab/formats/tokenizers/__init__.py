"""Readers of other tools' tokenisers. Each gives `Codes`, and a `Pipeline` if the file can be run.

huggingface*, json_tokenizers          tokenizer.json, in both of its formats
tiktoken, known_ranks, tekken          ranked tokens; `ranked_*` is what they share
sentencepiece, protobuf_fields         SentencePiece's .model
byte_level_merges, vocab_merges, clip  merges.txt, with the files beside it
id_merges                              minbpe's and YouTokenToMe's models
model_settings                         what a model's folder adds to its tokeniser
"""
