"""The functions that the package exports. The command line calls these too."""
