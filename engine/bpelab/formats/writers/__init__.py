"""The files of tokenisers with ids, each as a function from a `Pipeline` to its bytes.

A writer takes a pipeline that is already in its family's form. `conversion` gets it there.
"""
