"""Passes over whole files: counting, segmenting, restoring, encoding and decoding.

From the top down, each module uses only those below it:

segment_files, shards              where segmented text goes: one file, or a folder
counting, segmenting, restoring    the passes, which say what is done to each block
runners, dask_runner               where a pass runs: on this machine, or on a cluster
protocols                          what passes and runners know of each other
block_loop                         the one loop over the blocks of the inputs
blocks, threads                    cutting a stream into blocks, and sharing them among threads

The passes of a tokeniser with ids, in the same order:

id_shards                          many files into a folder
encoding, decoding                 text to ids, and back
token_counts, round_trips          how many tokens a corpus has, and which documents change
text_counts, word_lists            a corpus's distinct words under a reading
encoded_batches, counted_batches   encoding documents on threads, and counting their words
piece_lines                        tokens between spaces, as SentencePiece writes them
documents, line_blocks             cutting a stream into documents, and into whole lines

Beside them:

kind, strays                       noticing that a file is not the text that was meant
receipts                           what lets a rerun skip a shard
dask, dask_versions                connecting to a cluster, and checking its software
"""
