"""The export of a folder for a training run. `writer.export_folder` is the way in."""
