"""The types that pass between the stages: documents, counts, vocabularies, recipes and rows."""
