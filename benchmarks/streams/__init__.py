"""The evidence for streams: a replay, random kills, speed and sizes."""
