"""Protocols, checks and the verdict, with shards and resuming."""
