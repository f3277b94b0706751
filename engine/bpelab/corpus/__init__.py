"""Passes over whole files: counting, segmenting and restoring, on threads or on a cluster.

From the top down, each module uses only those below it:

segment_files, shards              where segmented text goes: one file, or a folder
counting, segmenting, restoring    the passes, which say what is done to each block
runners, dask_runner               where a pass runs: on this machine, or on a cluster
protocols                          what passes and runners know of each other
block_loop                         the one loop over the blocks of the inputs
blocks, threads                    cutting a stream into blocks, and sharing them among threads
"""
