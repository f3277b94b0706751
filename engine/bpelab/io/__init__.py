"""Bytes in and out: files, pipes, compression, encodings and safe outputs. It knows no BPE."""
