"""Streams: named logs of events that grow, with their late labels and what models answered.

SQL is the truth. A stream is a sequence of entries, each of which is a new event or amends an
earlier one with a label or an answer. Writers take turns on the stream's row, so entries are
numbered in the order of their commits, and a process catches up by reading past its last number.
"""
