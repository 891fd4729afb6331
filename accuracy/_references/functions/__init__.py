"""The built-in references. Each module lists its own in REFERENCES: a Reference, or a function of parameters."""
