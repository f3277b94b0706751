"""The steps of a tokeniser that has ids: `tokenizer.json`, tiktoken ranks or a SentencePiece model.

    text ─added tokens─normalizers─pre-tokenizers→ words ─model→ ids ─decoders→ text

A `Pipeline` (`definition.py`) lists them. Each step is frozen data that knows how to run itself.
A step that `tokenizer.json` has keeps the name and the fields that it has there, so that msgspec
reads and writes it. Workspaces are saved in the same way: no name or field may change.
"""
