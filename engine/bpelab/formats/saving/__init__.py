"""Saving a tokeniser that was learned, extended or pruned, as a file or as a model's folder.

From the top down:

output          `plan_output`, and the steps that follow it
destination     where the files may go, and what they displace
rendering       the files of each form, and reading them back
model_folder    the files that `transformers` loads
token_roles, model_configs    that folder's special tokens, and the ids in its model's settings
tokenizer_json, piece_model, tekken, ranks    one file each, with all that the original's held
original        the files that the tokeniser was derived from
forms           the forms' names, and which one a destination's name means
"""
