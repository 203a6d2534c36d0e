"""Models judged on a labelled dataset."""
