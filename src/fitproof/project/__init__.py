"""Project files, the build, the MkDocs plugin, and writing their output safely."""
