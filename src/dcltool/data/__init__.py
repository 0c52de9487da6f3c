"""The one gate from an AnnData to arrays: roles, provenance and the matching of features."""
